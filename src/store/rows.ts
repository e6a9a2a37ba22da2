import type { Selectable } from "kysely";
import type { LaneRecord, RunRecord, TaskRecord, TryRecord } from "../model/records.js";
import type { LanesTable, RunsTable, TasksTable, TriesTable } from "./tables.js";

const toJson = (value: unknown): string | null => (value === null ? null : JSON.stringify(value));
const fromJson = <Parsed>(text: string | null): Parsed | null => (text === null ? null : JSON.parse(text));

export function runRow(run: Omit<RunRecord, "serial">): Omit<RunsTable, "serial"> {
  return {
    id: run.id,
    dag_id: run.dagId,
    version: run.version,
    type: run.type,
    state: run.state,
    logical_date: run.logicalDate,
    data_interval_start: run.dataIntervalStart,
    data_interval_end: run.dataIntervalEnd,
    run_after: run.runAfter,
    conf: JSON.stringify(run.conf),
    created_at: run.createdAt,
    started_at: run.startedAt,
    ended_at: run.endedAt,
    error: run.error,
    owner: run.owner,
    cause: run.cause,
  };
}

export function runRecord(row: Selectable<RunsTable>): RunRecord {
  return {
    serial: row.serial,
    id: row.id,
    dagId: row.dag_id,
    version: row.version,
    type: row.type,
    state: row.state,
    logicalDate: row.logical_date,
    dataIntervalStart: row.data_interval_start,
    dataIntervalEnd: row.data_interval_end,
    runAfter: row.run_after,
    conf: JSON.parse(row.conf),
    createdAt: row.created_at,
    startedAt: row.started_at,
    endedAt: row.ended_at,
    error: row.error,
    owner: row.owner,
    cause: row.cause,
  };
}

export function taskRow(run: number, task: TaskRecord): TasksTable {
  return {
    run,
    task_id: task.taskId,
    map_index: task.mapIndex,
    lane: task.lane,
    position: task.position,
    key: task.key,
    state: task.state,
    tries: task.tries,
    free_tries: task.freeTries,
    losses: task.losses,
    postponements: task.postponements,
    started_at: task.startedAt,
    ended_at: task.endedAt,
    not_before: task.notBefore,
    error: task.error,
    outputs: toJson(task.outputs),
    multiple_outputs: Number(task.multipleOutputs),
    steering: toJson(task.steering),
    cut_short: 0,
  };
}

export function taskRecord(row: TasksTable): TaskRecord {
  return {
    taskId: row.task_id,
    mapIndex: row.map_index,
    lane: row.lane,
    position: row.position,
    key: row.key,
    state: row.state,
    tries: row.tries,
    freeTries: row.free_tries,
    losses: row.losses,
    postponements: row.postponements,
    startedAt: row.started_at,
    endedAt: row.ended_at,
    notBefore: row.not_before,
    error: row.error,
    outputs: fromJson(row.outputs),
    multipleOutputs: row.multiple_outputs === 1,
    steering: fromJson(row.steering),
  };
}

export function tryRow(run: number, past: TryRecord): TriesTable {
  return {
    run,
    task_id: past.taskId,
    map_index: past.mapIndex,
    tries: past.tries,
    state: past.state,
    started_at: past.startedAt,
    ended_at: past.endedAt,
    error: past.error,
  };
}

export function tryRecord(row: TriesTable): TryRecord {
  return {
    taskId: row.task_id,
    mapIndex: row.map_index,
    tries: row.tries,
    state: row.state,
    startedAt: row.started_at,
    endedAt: row.ended_at,
    error: row.error,
  };
}

export function laneRow(run: number, lane: LaneRecord): LanesTable {
  return {
    run,
    group_id: lane.groupId,
    lane_index: lane.index,
    parent: lane.parent,
    position: lane.position,
    key: lane.key,
    data: JSON.stringify(lane.row),
    state: lane.state,
    task_id: lane.task,
    error: lane.error,
    cut_short: 0,
  };
}

export function laneRecord(row: LanesTable): LaneRecord {
  return {
    groupId: row.group_id,
    index: row.lane_index,
    parent: row.parent,
    position: row.position,
    key: row.key,
    row: JSON.parse(row.data),
    state: row.state,
    task: row.task_id,
    error: row.error,
  };
}
