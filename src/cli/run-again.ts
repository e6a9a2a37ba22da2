import type { Selection } from "../engine/clearing.js";
import type { RunRecord } from "../model/records.js";
import { namedRun, withHistory } from "../project/open-store.js";
import { withEngine } from "../project/with-engine.js";
import type { Invocation } from "./command.js";
import { driveToEnd, exitStatusOf } from "./drive.js";
import type { ExitStatus } from "./exit.js";
import { printRun } from "./output/runs.js";

/** Clears part of a run and follows it to its end. `whenNone` is called if that left nothing to do. */
export async function runAgain(
  invocation: Invocation,
  selection: Selection,
  whenNone: () => void,
): Promise<ExitStatus> {
  const { settings, options, args } = invocation;
  const { id } = await withHistory(settings, (store) => namedRun(store, args[0]));
  return withEngine(settings, async (engine, store) => {
    const runs = await driveToEnd(engine, options, 1, async () => {
      if (!(await engine.clear(id, selection)).anything) whenNone();
      return [id];
    });
    await printRun(store, runs[0] as RunRecord, invocation);
    return exitStatusOf(runs);
  });
}
