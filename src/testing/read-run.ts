import { text } from "node:stream/consumers";
import type { TaskVertex } from "../core/graph.js";
import { logName } from "../execute/paths.js";
import { readOutput } from "../execute/stored-outputs.js";
import { RETURN_VALUE } from "../model/attempt.js";
import { fromValue } from "../model/js-value.js";
import { NO_INDEX, type RunRecord, type TaskRecord } from "../model/records.js";
import type { TaskState } from "../model/states.js";
import { UserError } from "../model/user-error.js";
import { RunReport } from "../project/run-report.js";
import type { Lane } from "../sdk/row-types.js";
import type { RunFiles } from "../store/run-files/run-files.js";
import type { Store } from "../store/store.js";
import { idAmong } from "./task-ids.js";
import type { TaskRun, TestRun } from "./types.js";

/** Reads it all now, since its state folder is about to go. */
export async function readRun(store: Store, run: RunRecord): Promise<TestRun> {
  const report = await RunReport.of(store, run);
  const { dag, graph } = report;
  const tasks: TaskRun[] = [];
  for (const { id } of dag.tasks) {
    const vertex = graph.vertices.get(id) as TaskVertex;
    for await (const page of report.instances(vertex))
      for (const record of page) tasks.push(await taskRunOf(record, vertex.index, run.id, store.files));
  }
  const lanes = new Map<string, Lane[]>();
  for (const { id } of dag.laneGroups) lanes.set(id, await lanesOf(store, run, id));

  const instances = (taskId: string): TaskRun[] => {
    const id = idAmong(taskId, dag.tasks, "task");
    return tasks.filter((task) => task.taskId === id);
  };
  return {
    state: run.state === "success" ? "success" : "failed",
    error: run.error,
    tasks,
    states: statesOf(tasks),
    instances,
    task: (taskId, item) => oneOf(instances(taskId), taskId, item),
    lanes: (id) => lanes.get(idAmong(id, dag.laneGroups, "for_each")) ?? [],
  };
}

function statesOf(tasks: readonly TaskRun[]): Record<string, TaskState> {
  const states = new Map<string, TaskState>();
  for (const { taskId, key, mapIndex, state } of tasks) {
    const name = key === null && mapIndex === NO_INDEX ? taskId : `${taskId}[${key ?? mapIndex}]`;
    // Labels need not be unique, and no instance may hide another.
    states.set(states.has(name) ? `${name}#${mapIndex}` : name, state);
  }
  return Object.fromEntries(states);
}

function oneOf(instances: readonly TaskRun[], taskId: string, item: string | number | undefined): TaskRun {
  const [only, other] = instances.filter(
    ({ key, mapIndex }) => item === undefined || item === key || item === mapIndex,
  );
  if (only && !other) return only;
  const items = instances.slice(0, 20).map(({ key, mapIndex }) => key ?? mapIndex);
  throw new UserError(`Name one instance of "${taskId}": ${items.join(", ")}.`);
}

async function lanesOf(store: Store, run: RunRecord, group: string): Promise<Lane[]> {
  const lanes: Lane[] = [];
  for await (const page of store.tasks.lanePages(run.serial, group)) {
    for (const { key, row, state, task, error } of page)
      lanes.push({ key, row: fromValue(row), state: state as Lane["state"], task, error });
  }
  return lanes;
}

async function taskRunOf(record: TaskRecord, task: number, runId: string, files: RunFiles): Promise<TaskRun> {
  const { taskId, key, mapIndex, state, tries, error, outputs } = record;
  let log = "";
  for (let tryNumber = 1; tryNumber <= tries; tryNumber++)
    log += await text(files.read(logName({ runId, task, mapIndex, tryNumber })));
  const result = fromValue(await readOutput(files, outputs?.[RETURN_VALUE] ?? null));
  return { taskId, key, mapIndex: Math.max(NO_INDEX, mapIndex), state, tries, result, error, log };
}
