import type { Outputs, RunInfo, Steering } from "./attempt.js";
import type { LaneState, RunState, TaskState } from "./states.js";
import type { Value } from "./value.js";

/** The `lane` of whatever is in no lane, and the `mapIndex` of a task that is not mapped. */
export const NO_INDEX = -1;

export interface RunRecord extends Omit<RunInfo, "dag" | "startedAt"> {
  /** The store's own number for the run. It grows with each new run. */
  readonly serial: number;
  readonly dagId: string;
  readonly version: string;
  readonly createdAt: number;
  state: RunState;
  startedAt: number | null;
  endedAt: number | null;
  /** Why the run was cut short. */
  error: string | null;
  /** The engine that drives the run, or last did. */
  owner: string | null;
  /** The try of another run's task that triggered this one. */
  readonly cause: string | null;
}

/**
 * One instance of a task, or of a lane group, with its latest try. An instance that is not mapped has no
 * record until something happens to it.
 */
export interface TaskRecord {
  readonly taskId: string;
  /** Below zero for a mapped task that has no items: see `placeholderIndex`. */
  readonly mapIndex: number;
  /** The index of the innermost lane around it. */
  readonly lane: number;
  /** An item's place in its `expand`. */
  readonly position: number | null;
  key: string | null;
  state: TaskState;
  tries: number;
  /** Tries that do not count against `retries`: those before a clear, and those lost in a crash. */
  freeTries: number;
  losses: number;
  postponements: number;
  startedAt: number | null;
  endedAt: number | null;
  /** When a retry or a postponed try is due. */
  notBefore: number | null;
  /** Why it failed, or skipped itself. */
  error: string | null;
  outputs: Outputs | null;
  multipleOutputs: boolean;
  steering: Steering | { readonly skip: "lane" } | null;
}

/** A try that a later one has replaced. */
export type TryRecord = Pick<
  TaskRecord,
  "taskId" | "mapIndex" | "tries" | "state" | "startedAt" | "endedAt" | "error"
>;

export interface LaneRecord {
  readonly groupId: string;
  /** Unique in its group within the run, and never reused. It is the `mapIndex` of the lane's tasks. */
  readonly index: number;
  /** The index of the lane around this one. */
  readonly parent: number;
  position: number;
  /** `outer/inner` for a nested lane. */
  readonly key: string;
  row: Value;
  state: LaneState;
  /** Where a lane that did not succeed stopped, and why. */
  task: string | null;
  error: string | null;
}

/** When a scheduled run falls due, and the period that it stands for. */
export type RunDates = Pick<RunInfo, "logicalDate" | "dataIntervalStart" | "dataIntervalEnd" | "runAfter">;

/** How far a DAG's schedule has got. It is written together with the runs that it made. */
export interface ScheduleState {
  readonly dagId: string;
  readonly lastScheduled: RunDates | null;
  /** The assets that were updated since the last run that assets started. */
  readonly updatedAssets: readonly string[];
}

/** A DAG that has been deployed. It stays, retired, when its file or row goes. */
export interface DagRecord extends ScheduleState {
  readonly version: string;
  /** Relative to the DAG folder. */
  readonly file: string;
  readonly fleet: string | null;
  readonly paused: boolean;
  readonly retiredAt: number | null;
  readonly revision: number;
}

/** What one run wants written in the next commit. */
export interface RunChanges {
  readonly tasks: Set<TaskRecord>;
  readonly lanes: Set<LaneRecord>;
  readonly replacedTries: TryRecord[];
  /** Placeholders of mapped tasks that now have items. */
  readonly droppedTasks: TaskRecord[];
}

export function noChanges(): RunChanges {
  return { tasks: new Set(), lanes: new Set(), replacedTries: [], droppedTasks: [] };
}

export function newTaskRecord(
  taskId: string,
  mapIndex: number,
  lane: number,
  key: string | null,
  position: number | null = null,
): TaskRecord {
  return {
    taskId,
    mapIndex,
    lane,
    position,
    key,
    state: "pending",
    tries: 0,
    freeTries: 0,
    losses: 0,
    postponements: 0,
    startedAt: null,
    endedAt: null,
    notBefore: null,
    error: null,
    outputs: null,
    multipleOutputs: false,
    steering: null,
  };
}

/** -1 outside lanes. Inside them it is lower, so that each lane's placeholder is its own record. */
export function placeholderIndex(lane: number): number {
  return -2 - lane;
}

/** What tells an instance from the others of its task: its key, or else its index. */
export function itemLabel({ key, mapIndex }: TaskRecord): string | null {
  return key ?? (mapIndex < 0 ? null : `#${mapIndex}`);
}

export function instanceName(record: TaskRecord): string {
  const item = itemLabel(record);
  return item === null ? record.taskId : `${record.taskId} [${item}]`;
}
