import type { RunRequest } from "../../engine/new-run.js";
import { printJson } from "../../model/json.js";
import { pastLimit } from "../../model/limits.js";
import type { RunRecord } from "../../model/records.js";
import { isoTime } from "../../model/time.js";
import { UserError } from "../../model/user-error.js";
import type { Value } from "../../model/value.js";
import { manualRun } from "../../project/manual-run.js";
import { planBackfill } from "../../service/backfill.js";
import type { DeployedDag } from "../../service/catalog.js";
import { isEmptySelector, requireDags } from "../../service/select.js";
import type { Service } from "../../service/service.js";
import { chunks } from "../../store/bulk.js";
import { pacer } from "../../store/pace.js";
import type { BackfillResult, bulkRoutes, Selector } from "../contract/bulk.js";
import type { Audited, Call, Handlers, Parts } from "../http/handler.js";
import { timeOf } from "../http/times.js";
import { abridged } from "./audit-details.js";

const RUNS_PER_STEP = 200;
const SAMPLE = 100;

type BulkRoutes = typeof bulkRoutes;
type NamedRun = Pick<RunRecord, "id" | "dagId">;

/** Two backfills of one range take turns, so that each reports the runs that it really made. */
let lastBackfill: Promise<unknown> = Promise.resolve();

export const bulkHandlers: Handlers<BulkRoutes> = {
  pauseDags: ({ body }, parts) => setPaused(body.select, true, parts),
  unpauseDags: ({ body }, parts) => setPaused(body.select, false, parts),

  async triggerDags({ body, exactField }, { service, dags }) {
    const { conf: _, ...asked } = body;
    const selected = select(dags.lists.active, body.select);
    const logicalDate = timeOf(body.logical_date) ?? service.clock.now();
    const conf = exactField("conf");
    refuseVastConf(service, conf, selected.length);
    const { requests, refused } = await manualRuns(service, selected, conf, logicalDate);
    const { answer, audit } = ofRuns("trigger", asked, selected, await create(service, requests));
    return { answer: { ...answer, refused }, audit };
  },

  backfillDags(call, parts) {
    const done = lastBackfill.then(() => backfill(call, parts));
    lastBackfill = done.catch(() => {});
    return done;
  },

  async retryDags({ body }, { service, dags }) {
    const selected = select(dags.lists.active, body.select);
    const ids = new Set(selected.map(({ dagId }) => dagId));
    const { history, failures } = service.store;
    const failed: NamedRun[] =
      body.since === undefined
        ? [...(await history.latestRuns(ids)).values()].filter(({ state }) => state === "failed")
        : (await failures.runsSince(timeOf(body.since))).filter(({ dagId }) => ids.has(dagId));
    const retried = new Set(await service.control.retry(failed.map(({ id }) => id)));
    return ofRuns(
      "retry",
      body,
      selected,
      failed.filter(({ id }) => retried.has(id)),
    );
  },

  async cancelDags({ body }, { service, dags }) {
    // A retired DAG's runs go on, and may need stopping.
    const selected = select(dags.lists.all, body.select);
    const ids = new Set(selected.map(({ dagId }) => dagId));
    const open = (await service.store.history.openRuns()).filter(({ dagId }) => ids.has(dagId));
    const cancelled = new Set<string>();
    // Queued runs go first, or each would start as the one before it was cancelled.
    const inTurn = open.toSorted((a, b) => Number(b.state === "queued") - Number(a.state === "queued"));
    for (const chunk of chunks(inTurn, RUNS_PER_STEP))
      for (const id of await service.control.cancel(chunk.map((run) => run.id))) cancelled.add(id);
    return ofRuns(
      "cancel",
      body,
      selected,
      open.filter(({ id }) => cancelled.has(id)),
    );
  },
};

function select(among: readonly DeployedDag[], { dag_ids: ids, row, all, ...rest }: Selector): DeployedDag[] {
  const selector = { ...rest, ids, rows: Object.entries(row ?? {}) };
  if (isEmptySelector(selector) && !all) {
    throw new UserError('select names no DAGs: give dag_ids, globs, tags, fleet or row, or else "all": true');
  }
  return requireDags(among, selector);
}

async function setPaused(selector: Selector, paused: boolean, { service, dags }: Parts) {
  const { catalog, control } = service;
  await catalog.refresh();
  const selected = select(dags.lists.active, selector);
  const ids = selected.filter((each) => each.paused !== paused).map(({ dagId }) => dagId);
  await control.setPaused(ids, paused);
  // So that the caller's next read shows it.
  await catalog.refresh();
  const details = abridged({ select: selector, changed: ids.length, dag_ids: ids });
  const audit = { action: paused ? "pause" : "unpause", target: targetOf(selected), details };
  return { answer: { selected: selected.length, changed: ids.length }, audit: ids.length > 0 ? audit : null };
}

async function backfill(
  { body, exactField }: Call<BulkRoutes["backfillDags"]>,
  { service, dags }: Parts,
): Promise<Audited<BackfillResult>> {
  const { conf: _, dry_run, ...asked } = body;
  const selected = select(dags.lists.active, body.select);
  const conf = exactField("conf");
  const now = service.clock.now();
  const hasTimes = ({ dag: { schedule } }: DeployedDag): boolean =>
    schedule.kind === "assets"
      ? schedule.time !== undefined
      : !["manual", "custom", "continuous"].includes(schedule.kind);
  const { requests: runnable, refused } = await manualRuns(service, selected.filter(hasTimes), conf, now);
  for (const { dagId } of selected.filter((each) => !hasTimes(each)))
    refused.push({ dag_id: dagId, message: `${dagId} has no scheduled times to fill` });
  const range = { from: body.from, to: body.to, rerun: body.rerun, conf };
  const { limits } = service.settings;
  const { requests, alreadyRun } = await planBackfill(service.store, runnable, range, { now, limits });
  refuseVastConf(service, conf, requests.length);
  if (!dry_run) await create(service, requests);
  const sample = requests.slice(0, SAMPLE).map(({ dag, logicalDate = now }) => {
    return { dag_id: dag.id, logical_date: isoTime(logicalDate) };
  });
  const runs = requests.length;
  const audit = { action: "backfill", target: targetOf(selected), details: { ...abridged(asked), runs } };
  return {
    answer: { dry_run, selected: selected.length, runs, already_run: alreadyRun, sample, refused },
    audit: dry_run || runs === 0 ? null : audit,
  };
}

async function manualRuns(
  { settings }: Service,
  selected: readonly DeployedDag[],
  conf: Value | undefined,
  logicalDate: number,
) {
  const requests: RunRequest[] = [];
  const refused: BackfillResult["refused"] = [];
  const pace = pacer();
  for (const deployed of selected) {
    try {
      requests.push(await manualRun(deployed, { conf, logicalDate }, settings));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      refused.push({ dag_id: deployed.dagId, message: error.message });
    }
    await pace();
  }
  return { requests, refused };
}

/** Each run keeps its own copy, in the store and in the engine's memory. */
function refuseVastConf({ settings: { limits } }: Service, conf: Value | undefined, runs: number): void {
  const bytes = conf === undefined ? 0 : printJson(conf).length * runs;
  if (bytes <= limits.output_bytes) return;
  const finding = `the conf of ${runs.toLocaleString("en-US")} runs would have ${bytes.toLocaleString("en-US")} bytes`;
  throw new UserError(pastLimit(finding, "output_bytes", limits));
}

async function create({ control }: Service, requests: readonly RunRequest[]): Promise<NamedRun[]> {
  const runs: NamedRun[] = [];
  const pace = pacer();
  for (const chunk of chunks(requests, RUNS_PER_STEP)) {
    const created = await control.trigger(chunk.map((request) => ({ ...request, versionIsStored: true })));
    for (const { id, dagId } of created) runs.push({ id, dagId });
    await pace();
  }
  return runs;
}

function ofRuns(action: string, asked: object, selected: readonly DeployedDag[], runs: readonly NamedRun[]) {
  const details = abridged({ ...asked, runs: runs.length, run_ids: runs.map(({ id }) => id) });
  return {
    answer: { selected: selected.length, runs: runs.map(({ id, dagId }) => ({ dag_id: dagId, run_id: id })) },
    audit: runs.length > 0 ? { action, target: targetOf(selected), details } : null,
  };
}

function targetOf(selected: readonly DeployedDag[]): string {
  return selected.length === 1 ? (selected[0] as DeployedDag).dagId : `${selected.length} DAGs`;
}
