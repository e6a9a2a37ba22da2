import { StageProgress } from "../../core/run/progress.js";
import type { Engine } from "../../engine/engine.js";
import type { LiveRun } from "../../engine/live-run.js";
import type { RunRecord, TaskRecord } from "../../model/records.js";
import { FINAL_STATES } from "../../model/states.js";

export interface Progress {
  stop(): void;
}

/** How the runs that a command waits for are getting on. */
export interface ProgressSource {
  readonly runCount: number;
  /** Those that have been heard of so far. */
  runs(): readonly RunRecord[];
  /** Each task's progress, summed over the runs, so that a fleet shows as its template's stages. */
  stages(): Map<string, StageProgress>;
  onChange(listener: (run: RunRecord, tasks: Iterable<TaskRecord>) => void): () => void;
}

/** Bars on a terminal, plain lines anywhere else. Both go to standard error. */
export async function showProgress(source: ProgressSource): Promise<Progress> {
  if (process.stderr.isTTY && process.env.TERM !== "dumb") {
    return (await import("./progress-bars.js")).showBars(source);
  }
  return (await import("./progress-lines.js")).showLines(source);
}

export function engineProgress(engine: Engine, runCount: number): ProgressSource {
  const runs = new Set<LiveRun>();
  return {
    runCount,
    runs: () => [...runs].map(({ record }) => record),
    stages: () => stagesOf(runs),
    onChange: (listener) =>
      engine.observe((run, changes) => {
        runs.add(run);
        listener(run.record, changes?.tasks ?? []);
      }),
  };
}

function stagesOf(runs: Iterable<LiveRun>): Map<string, StageProgress> {
  const stages = new Map<string, StageProgress>();
  for (const { dag, machine } of runs) {
    for (const [index, { id }] of dag.tasks.entries()) {
      const part = machine?.progress[index];
      if (!part || part.total === 0) continue;
      const stage = stages.get(id) ?? new StageProgress();
      stages.set(id, stage);
      stage.total += part.total;
      stage.running += part.running;
      for (const state of FINAL_STATES) stage.count(state, part.tally[state]);
    }
  }
  return stages;
}
