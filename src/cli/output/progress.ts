import { StageProgress } from "../../core/run/progress.js";
import type { Engine } from "../../engine/engine.js";
import type { LiveRun } from "../../engine/live-run.js";
import { FINAL_STATES } from "../../model/states.js";

export interface Progress {
  stop(): void;
}

/** Bars on a terminal, plain lines anywhere else. Both go to standard error. */
export async function showProgress(engine: Engine, runCount: number): Promise<Progress> {
  if (process.stderr.isTTY && process.env.TERM !== "dumb") {
    return (await import("./progress-bars.js")).showBars(engine, runCount);
  }
  return (await import("./progress-lines.js")).showLines(engine, runCount);
}

/** Each task's progress, summed over the runs, so that a fleet shows as its template's stages. */
export function stagesOf(runs: Iterable<LiveRun>): Map<string, StageProgress> {
  const stages = new Map<string, StageProgress>();
  for (const { dag, machine } of runs) {
    for (const [index, { id }] of dag.tasks.entries()) {
      const part = machine?.progress[index];
      if (!part || part.total === 0) continue;
      const stage = stages.get(id) ?? new StageProgress();
      stages.set(id, stage);
      stage.total += part.total;
      stage.running += part.running;
      stage.ended += part.ended;
      for (const state of FINAL_STATES) stage.tally[state] += part.tally[state];
    }
  }
  return stages;
}
