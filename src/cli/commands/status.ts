import { isDriven } from "../../engine/stored-runs.js";
import { namedRun, withHistory } from "../../project/open-store.js";
import type { Invocation } from "../command.js";
import { exitStatusOf } from "../drive.js";
import type { ExitStatus } from "../exit.js";
import { printRun } from "../output/runs.js";

export default function status(invocation: Invocation<{ readonly all?: boolean }>): Promise<ExitStatus> {
  return withHistory(invocation.settings, async (store) => {
    const run = await namedRun(store, invocation.args[0]);
    await printRun(store, run, invocation);
    if (run.endedAt === null && !(await isDriven(store, run))) {
      process.stderr.write(`The process that ran this has stopped. To carry on: dagfleet retry ${run.id}\n`);
    }
    return exitStatusOf([run]);
  });
}
