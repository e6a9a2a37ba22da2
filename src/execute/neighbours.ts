import type { RunInfo } from "../model/attempt.js";

const MINUTE = 60_000;
const CENTURY = 100 * 366 * 1440 * MINUTE;

export interface Neighbours {
  readonly previousDate: number;
  readonly nextDate: number;
}

const known = new WeakMap<RunInfo, Promise<Neighbours>>();

/** Airflow 2's `prev_execution_date` and `next_execution_date`. A run started by hand is its own neighbour. */
export function neighboursOf(run: RunInfo): Promise<Neighbours> {
  const neighbours = known.get(run) ?? find(run);
  known.set(run, neighbours);
  return neighbours;
}

async function find({ dag, type, logicalDate, dataIntervalEnd }: RunInfo): Promise<Neighbours> {
  if (type === "manual" || type === "asset_triggered")
    return { previousDate: logicalDate, nextDate: logicalDate };
  const nextDate = dataIntervalEnd;
  const { runsBetween } = await import("../core/timetable/index.js");
  // A delta counts from where the search starts, so that has to be a whole number of steps back.
  for (let back = Math.max(nextDate - logicalDate, MINUTE); back < CENTURY; back *= 2) {
    const last = [...runsBetween(dag, logicalDate - back, logicalDate - 1, logicalDate + CENTURY)].at(-1);
    if (last) return { previousDate: last.logicalDate, nextDate };
  }
  return { previousDate: logicalDate, nextDate };
}
