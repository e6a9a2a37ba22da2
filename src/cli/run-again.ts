import type { Selection } from "../engine/clearing.js";
import type { RunRecord } from "../model/records.js";
import { namedRun, withHistory } from "../project/open-store.js";
import { audit } from "./audit.js";
import type { Invocation } from "./command.js";
import { driveToEnd, exitStatusOf } from "./drive.js";
import type { ExitStatus } from "./exit.js";
import { printRun } from "./output/runs.js";

/** Clears part of a run and follows it to its end. `whenNone` is called if that left nothing to do. */
export function runAgain(
  invocation: Invocation,
  action: string,
  selection: Selection,
  whenNone: () => void,
): Promise<ExitStatus> {
  return withHistory(invocation.settings, async (store) => {
    const { id } = await namedRun(store, invocation.args[0]);
    const runs = await driveToEnd(store, invocation, 1, async (runner) => {
      const { anything, tasks } = await runner.clear(id, selection);
      if (anything) await audit(store, { action, target: id, details: { tasks } });
      else whenNone();
      return [id];
    });
    await printRun(store, runs[0] as RunRecord, invocation);
    return exitStatusOf(runs);
  });
}
