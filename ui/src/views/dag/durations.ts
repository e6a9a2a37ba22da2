import type { Run, Stage } from "../../api/types";
import { formatDuration } from "../../lib/format";
import { runTitle } from "../run/run-view";

/** Null until it has ended. */
export function runDuration({ started_at, ended_at }: Run): number | null {
  return started_at && ended_at ? Date.parse(ended_at) - Date.parse(started_at) : null;
}

/** Of one instance, on average. */
export function taskDuration(stage: Stage | undefined): number | null {
  return stage?.mean_duration_ms ?? null;
}

export function median(values: readonly (number | null)[]): number | null {
  const sorted = values.filter((value) => value !== null).sort((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

export function describeRun(run: Run, duration = runDuration(run), state: string = run.state): string {
  return `${runTitle(run)}: ${state.replaceAll("_", " ")}${duration === null ? "" : `, ${formatDuration(duration)}`}`;
}
