import { systemClock } from "../../engine/clock.js";
import type { RunRequest } from "../../engine/new-run.js";
import { givenTime } from "../../project/given-time.js";
import { manualRun } from "../../project/manual-run.js";
import { withStore } from "../../project/open-store.js";
import { Control } from "../../service/control.js";
import { jsonArgument } from "../arguments.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { chooseDags, describeDags, type SelectionOptions, tellIfNoServer } from "../dag-selection.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { inColumns, printAsJson, printLines } from "../output/layout.js";
import { isGlob } from "../select-dags.js";

interface Options extends SelectionOptions {
  readonly conf?: string;
  readonly logicalDate?: string;
}

export default async function trigger(invocation: Invocation<Options>): Promise<ExitStatus> {
  const { settings, options, args } = invocation;
  const conf = options.conf === undefined ? undefined : jsonArgument(options.conf, "--conf");
  const logicalDate =
    options.logicalDate === undefined
      ? Date.now()
      : await givenTime(options.logicalDate, "--logical-date", "UTC");
  return withStore(settings, async (store) => {
    const chosen = await chooseDags(store, invocation);
    const requests: RunRequest[] = [];
    for (const deployable of chosen.dags)
      requests.push(await manualRun(deployable, { conf, logicalDate }, settings));
    const runs = await new Control(store, systemClock).trigger(requests);
    const details = { run_ids: runs.map(({ id }) => id) };
    await audit(store, { action: "trigger", target: describeDags(chosen.dags), details });
    const listed = runs.map(({ id, dagId }) => ({ run_id: id, dag_id: dagId }));
    const isOne = args.length === 1 && !args.some(isGlob);
    if (options.json) await printAsJson(isOne ? listed[0] : listed);
    else await printLines(inColumns(listed.map(({ run_id, dag_id }) => [run_id, dag_id])));
    tellIfNoServer(chosen);
    return EXIT.fine;
  });
}
