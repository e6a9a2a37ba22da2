import type { CompiledDag } from "../../compile/index.js";
import type { RunRequest } from "../../engine/new-run.js";
import { withEarlyWorker } from "../../execute/worker-child.js";
import type { RunRecord } from "../../model/records.js";
import { messageOf, UserError } from "../../model/user-error.js";
import { givenTime } from "../../project/given-time.js";
import { manualRun } from "../../project/manual-run.js";
import { withStore } from "../../project/open-store.js";
import { jsonArgument } from "../arguments.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { driveToEnd, exitStatusOf } from "../drive.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { explainFailures, withFunctions, withPackages } from "../missing-functions.js";
import { printRun, printRuns } from "../output/runs.js";
import { plural } from "../output/text.js";
import { dagsInFolder, isGlob } from "../select-dags.js";

type RunInvocation = Invocation<{ readonly conf?: string; readonly logicalDate?: string }>;

export default function run(invocation: RunInvocation): Promise<ExitStatus> {
  const { settings } = invocation;
  return settings.broker ? runDags(invocation) : withEarlyWorker(settings, () => runDags(invocation));
}

async function runDags(invocation: RunInvocation): Promise<ExitStatus> {
  const { settings, options, args } = invocation;
  const [pattern = "*"] = args;
  const { requests, dags, complete } = await requestsFor(pattern, invocation);
  return withStore(settings, async (store) => {
    const runs = await driveToEnd(store, invocation, requests.length, async (runner) => {
      const created = await runner.trigger(requests);
      const run_ids = created.map(({ id }) => id);
      const target = created.length === 1 ? (created[0] as RunRecord).dagId : plural(created.length, "DAG");
      await audit(store, { action: "run", target, details: { run_ids } });
      return run_ids;
    });
    if (isGlob(pattern) && (options.json || runs.length > 1)) await printRuns(store, runs, invocation);
    else await printRun(store, runs[0] as RunRecord, invocation);
    await explainFailures(store, runs, dags, settings);
    return complete ? exitStatusOf(runs) : EXIT.failed;
  });
}

/** Of many DAGs, one that cannot run is reported, and the others still do. */
async function requestsFor(
  pattern: string,
  { settings, options }: RunInvocation,
): Promise<{ requests: RunRequest[]; dags: readonly CompiledDag[]; complete: boolean }> {
  const conf = options.conf === undefined ? undefined : jsonArgument(options.conf, "--conf");
  const { selected, complete } = await dagsInFolder(settings, pattern);
  const dags = await withFunctions(await withPackages(selected, settings), settings);
  const given = options.logicalDate;
  const logicalDate = given === undefined ? Date.now() : await givenTime(given, "--logical-date", "UTC");
  const requests: RunRequest[] = [];
  const refusals: UserError[] = [];
  for (const compiled of dags) {
    try {
      requests.push(await manualRun(compiled, { conf, logicalDate }, settings));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      refusals.push(error);
    }
  }
  if (requests.length === 0) throw refusals[0];
  for (const refusal of refusals) process.stderr.write(`dagfleet: ${messageOf(refusal)}\n`);
  return { requests, dags, complete: complete && requests.length === selected.length };
}
