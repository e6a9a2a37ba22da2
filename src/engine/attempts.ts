import type { Frame } from "../core/run/frame.js";
import type { Instance } from "../core/run/instance.js";
import { PlainTask } from "../core/run/task-node.js";
import { type Arg, leavesOf } from "../model/arg.js";
import type { Attempt, Outputs } from "../model/attempt.js";
import type { Task } from "../model/dag.js";
import { locate } from "./outputs.js";

/** All that a worker needs to carry out the try that `instance` has just begun. */
export function attemptOf(
  { node, record }: Pick<Instance, "node" | "record">,
  runId: string,
  token: number,
  worker?: string,
): Attempt {
  const { frame, settings, vertex } = node;
  return {
    token,
    runId,
    task: vertex.index,
    mapIndex: record.mapIndex,
    key: record.key ?? undefined,
    tryNumber: record.tries,
    maxTries: record.freeTries + (settings.retries ?? 0),
    timeoutSeconds: settings.timeoutSeconds,
    item: record.position === null ? undefined : node.itemAt(record.position),
    rows: frame.lane && frame.rows,
    inputs: inputsOf(vertex.task, frame),
    postponed: record.postponements
      ? { count: record.postponements, since: record.startedAt as number }
      : undefined,
    reportStart: settings.rateLimit === undefined ? undefined : true,
    worker,
  };
}

/** Sending the outputs that are at hand saves the worker from asking for them. */
function inputsOf(task: Task, frame: Frame): Record<string, Outputs> | undefined {
  let inputs: Record<string, Outputs> | undefined;
  for (const id of referencedTasks(task)) {
    const vertex = frame.run.graph.vertices.get(id);
    const node = vertex && locate(frame, vertex).node;
    if (!(node instanceof PlainTask) || node.record.state !== "success") continue;
    inputs ??= {};
    inputs[id] = node.record.outputs ?? {};
  }
  return inputs;
}

const references = new WeakMap<Task, readonly string[]>();

function referencedTasks(task: Task): readonly string[] {
  let ids = references.get(task);
  if (!ids) {
    ids = leavesOf(Object.values(task.args) as Arg).flatMap((leaf) =>
      leaf.$ === "output" ? [leaf.task] : [],
    );
    references.set(task, ids);
  }
  return ids;
}
