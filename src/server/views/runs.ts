import type { TaskState } from "../../model/states.js";
import { isoTime } from "../../model/time.js";
import type { ListedRun } from "../../store/history.js";
import type * as api from "../contract/index.js";
import { BY_URGENCY } from "../contract/letters.js";

export function moreUrgent(one: TaskState | undefined, other: TaskState): TaskState {
  return one !== undefined && BY_URGENCY.indexOf(one) < BY_URGENCY.indexOf(other) ? one : other;
}

export function runJson(run: ListedRun): api.Run {
  return {
    run_id: run.id,
    dag_id: run.dagId,
    version: run.version,
    type: run.type,
    state: run.state,
    logical_date: isoTime(run.logicalDate),
    data_interval_start: isoTime(run.dataIntervalStart),
    data_interval_end: isoTime(run.dataIntervalEnd),
    run_after: isoTime(run.runAfter),
    created_at: isoTime(run.createdAt),
    started_at: isoTime(run.startedAt),
    ended_at: isoTime(run.endedAt),
    error: run.error,
  };
}
