import type { Graph, GraphTask, Run, RunDetail } from "../../api/types";
import { formatTime } from "../../lib/format";
import { paths } from "../../lib/paths";
import { hasInstances, type Stages, type TaskTree } from "../graph/task-tree";

/** What every tab of a run is given. */
export interface RunView {
  readonly run: RunDetail;
  readonly graph: Graph;
  readonly tree: TaskTree;
  readonly stages: Stages;
}

export const NOT_MAPPED = -1;

export const RUN_TYPES: Record<Run["type"], string> = {
  manual: "Triggered by hand",
  scheduled: "Scheduled",
  backfill: "Backfill",
  asset_triggered: "Triggered by an asset",
};

export function runTitle({ logical_date }: Run): string {
  return `Run of ${formatTime(logical_date)}`;
}

/** A task's own page or, where it has many instances, the list of them. */
export function stageHref(runId: string, task: GraphTask): string {
  return hasInstances(task)
    ? paths.run(runId, { tab: "tasks", task: task.id })
    : paths.task(runId, task.id, NOT_MAPPED);
}

/** What tells an instance from the others of its task. */
export function instanceLabel(key: string | null, mapIndex: number): string | null {
  return key ?? (mapIndex >= 0 ? `#${mapIndex}` : null);
}
