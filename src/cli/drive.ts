import type { Engine } from "../engine/engine.js";
import type { RunRecord } from "../model/records.js";
import type { CommonOptions } from "./command.js";
import { EXIT, type ExitStatus } from "./exit.js";
import { showProgress } from "./output/progress.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Follows runs to their end. `start` gives them to the engine. Ctrl-C cancels them, and a second one
 * leaves at once, after which the tasks notice that they are alone and stop by themselves.
 */
export async function driveToEnd(
  engine: Engine,
  { json }: CommonOptions,
  runCount: number,
  start: () => Promise<readonly string[]>,
): Promise<RunRecord[]> {
  const progress = json ? undefined : await showProgress(engine, runCount);
  const started = start();
  let stopping = false;
  const stop = (signal: NodeJS.Signals): void => {
    if (stopping && signal === "SIGINT") process.exit(EXIT.failed);
    stopping = true;
    const reason = `the run was interrupted by ${signal === "SIGINT" ? "Ctrl-C" : signal}`;
    // A failure of the engine is reported by `whenEnded`.
    started.then((ids) => engine.cancel(ids, reason)).catch(() => {});
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    return await Promise.all((await started).map((id) => engine.whenEnded(id)));
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    progress?.stop();
  }
}

export function exitStatusOf(runs: readonly RunRecord[]): ExitStatus {
  return runs.some(({ state }) => state === "failed") ? EXIT.failed : EXIT.fine;
}
