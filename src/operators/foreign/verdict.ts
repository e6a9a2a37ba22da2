import { graphOf, taskIdsOf, type Vertex, withDescendants } from "../../core/graph.js";
import type { Steering } from "../../model/attempt.js";
import type { CallResult } from "../../runtime/watcher.js";
import { followBranch } from "../branch.js";
import type { Verdict, Work } from "../operator.js";
import { describeLack, type OperatorResult } from "./protocol.js";

/** What the end of an Airflow operator's process means for its task. */
export async function verdictOf(work: Work, ending: CallResult): Promise<Verdict> {
  if (ending.kind !== "returned") return ending;
  const result = ending.value as OperatorResult;
  if ("lacking" in result)
    return { kind: "failed", error: describeLack(work.task.operator, result.lacking), final: true };
  const { value, returnsMapping, chosen, skipped = [] } = result;
  const success = { kind: "success", value, returnsMapping, added: ending.added } as const;
  if (chosen !== undefined) return { ...success, ...(await followBranch(work, chosen, value)) };
  if (skipped.length === 0) return success;
  return { ...success, value: work.task.expansion ? value : null, steering: skipping(work, skipped) };
}

/** The children of the task, and of each that follows it. */
export function downstreamOf(work: Pick<Work, "run" | "task">): Record<string, string[]> {
  const vertices = [...withDescendants([vertexOf(work)])];
  return Object.fromEntries(
    vertices.flatMap((vertex) => taskIdsOf(vertex).map((id) => [id, vertex.downstream.flatMap(taskIdsOf)])),
  );
}

function skipping(work: Work, ids: readonly string[]): Steering {
  const { downstream } = vertexOf(work);
  const isSkipped = (vertex: Vertex): boolean => taskIdsOf(vertex).every((id) => ids.includes(id));
  if ([...withDescendants(downstream)].every(isSkipped)) return { skip: "descendants" };
  return { follow: downstream.filter((child) => !isSkipped(child)).flatMap(taskIdsOf) };
}

function vertexOf({ run, task }: Pick<Work, "run" | "task">): Vertex {
  return graphOf(run.dag).vertices.get(task.id) as Vertex;
}
