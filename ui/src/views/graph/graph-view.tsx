import { lazy, type ReactNode, Suspense } from "react";
import type { GraphTask } from "../../api/types";
import { Loading } from "../../components/status";
import type { Stages, TaskTree } from "./task-tree";

const GraphCanvas = lazy(() => import("./graph-canvas"));

export interface GraphProps {
  tree: TaskTree;
  /** Those of a run, to show its states. */
  stages?: Stages;
  chosen?: string;
  hrefOf(task: GraphTask): string;
}

export function GraphView(props: GraphProps): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <GraphCanvas {...props} />
    </Suspense>
  );
}
