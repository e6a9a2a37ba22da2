import { systemClock } from "../../engine/clock.js";
import type { RunRequest } from "../../engine/new-run.js";
import { UserError } from "../../model/user-error.js";
import { manualRun } from "../../project/manual-run.js";
import { withStore } from "../../project/open-store.js";
import { type Backfill, planBackfill } from "../../service/backfill.js";
import type { Deployable } from "../../service/catalog.js";
import { Control } from "../../service/control.js";
import type { Store } from "../../store/store.js";
import { jsonArgument } from "../arguments.js";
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
    const planned = requests.map(({ dag, logicalDate }) => ({
      dagId: dag.id,
      logicalDate: logicalDate as number,
    }));
    if (options.dryRun || requests.length === 0) return list(planned, options.json);
    const details = { from: options.from, to: options.to, runs: requests.length };
    await audit(store, { action: "backfill", target: describeDags(chosen.dags), details });
    if (options.detach) {
      const runs = await new Control(store, systemClock).trigger(requests);
      tellIfNoServer(chosen);
      return list(runs, options.json);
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
  const { from, to, rerun } = options;
  const { requests, alreadyRun } = await planBackfill(
    store,
    dags,
    { from, to, rerun, conf },
    { now, limits: settings.limits },
  );
  const left = alreadyRun > 0 ? `; ${plural(alreadyRun, "date")} left alone, having a run (see --rerun)` : "";
  process.stderr.write(`${plural(requests.length, "run")} to make${left}.\n`);
  return requests;
}

async function list(
  runs: readonly { dagId: string; logicalDate: number; id?: string }[],
  json = false,
): Promise<ExitStatus> {
  const rows = runs.map(({ dagId, logicalDate, id }) => {
    return { dag_id: dagId, logical_date: new Date(logicalDate).toISOString(), run_id: id };
  });
  if (json) await printAsJson(rows);
  else await printLines(inColumns(rows.map((row) => [row.dag_id, row.logical_date, row.run_id ?? ""])));
  return EXIT.fine;
}
