import { systemClock } from "../../engine/clock.js";
import type { RunRequest } from "../../engine/new-run.js";
import { UserError } from "../../model/user-error.js";
import { manualRun } from "../../project/manual-run.js";
import { withStore } from "../../project/open-store.js";
import { type Backfill, planBackfill } from "../../service/backfill.js";
import type { Deployable } from "../../service/catalog.js";
import { Control } from "../../service/control.js";
import type { Store } from "../../store/store.js";
import { jsonArgument, timeArgument } from "../arguments.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { chooseDags, describeDags, type SelectionOptions, tellIfNoServer } from "../dag-selection.js";
import { driveToEnd, exitStatusOf } from "../drive.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { inColumns, printAsJson, printLines } from "../output/layout.js";
import { printRuns } from "../output/runs.js";
import { plural } from "../output/text.js";

type BackfillInvocation = Invocation<
  SelectionOptions & {
    readonly from: string;
    readonly to?: string;
    readonly rerun: Backfill["rerun"];
    readonly conf?: string;
    readonly dryRun?: boolean;
    readonly detach?: boolean;
  }
>;

export default function backfill(invocation: BackfillInvocation): Promise<ExitStatus> {
  const { settings, options } = invocation;
  return withStore(settings, async (store) => {
    const chosen = await chooseDags(store, invocation);
    const requests = await plan(store, chosen.dags, invocation);
    if (options.dryRun || requests.length === 0) return list(requests, [], options.json);
    const details = { from: options.from, to: options.to, runs: requests.length };
    await audit(store, { action: "backfill", target: describeDags(chosen.dags), details });
    if (options.detach) {
      const runs = await new Control(store, systemClock).trigger(requests);
      tellIfNoServer(chosen);
      return list(
        requests,
        runs.map(({ id }) => id),
        options.json,
      );
    }
    const runs = await driveToEnd(store, invocation, requests.length, async (runner) =>
      (await runner.trigger(requests)).map(({ id }) => id),
    );
    await printRuns(store, runs, { ...invocation, options: { ...options, all: false } });
    return exitStatusOf(runs);
  });
}

async function plan(
  store: Store,
  dags: readonly Deployable[],
  { settings, options }: BackfillInvocation,
): Promise<RunRequest[]> {
  const now = Date.now();
  const conf = options.conf === undefined ? undefined : jsonArgument(options.conf, "--conf");
  if (dags.every(({ dag }) => dag.schedule.kind === "manual")) {
    throw new UserError(
      `${describeDags(dags)} has no schedule, so there are no dates to fill. Use run --logical-date.`,
    );
  }
  for (const deployable of dags) await manualRun(deployable, { conf, logicalDate: now }, settings);
  const requests: RunRequest[] = [];
  let alreadyRun = 0;
  for (const zone of new Set(dags.map(({ dag }) => dag.timezone))) {
    const from = await timeArgument(options.from, "--from", zone);
    const to =
      options.to === undefined ? now : await timeArgument(options.to, "--to", zone, { endOfDay: true });
    const inZone = dags.filter(({ dag }) => dag.timezone === zone);
    const planned = await planBackfill(
      store,
      inZone,
      { from, to, rerun: options.rerun, conf },
      { now, limits: settings.limits },
    );
    for (const request of planned.requests) requests.push(request);
    alreadyRun += planned.alreadyRun;
  }
  const left = alreadyRun > 0 ? `; ${plural(alreadyRun, "date")} left alone, having a run (see --rerun)` : "";
  process.stderr.write(`${plural(requests.length, "run")} to make${left}.\n`);
  return requests;
}

async function list(
  requests: readonly RunRequest[],
  runIds: readonly string[],
  json = false,
): Promise<ExitStatus> {
  const rows = requests.map(({ dag, logicalDate }, index) => {
    return {
      dag_id: dag.id,
      logical_date: new Date(logicalDate as number).toISOString(),
      run_id: runIds[index],
    };
  });
  if (json) await printAsJson(rows);
  else await printLines(inColumns(rows.map((row) => [row.dag_id, row.logical_date, row.run_id ?? ""])));
  return EXIT.fine;
}
