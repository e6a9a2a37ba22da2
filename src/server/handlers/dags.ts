import { z } from "zod";
import type { RunRecord } from "../../model/records.js";
import { isoTime } from "../../model/time.js";
import { manualRun } from "../../project/manual-run.js";
import type { DeployedDag } from "../../service/catalog.js";
import { rowCondition, selectDags } from "../../service/select.js";
import { pacer } from "../../store/pace.js";
import type { dagRoutes, GridRun, Version } from "../contract/dags.js";
import { ApiError } from "../http/errors.js";
import type { Handlers, Parts } from "../http/handler.js";
import { pageFrom, readCursor } from "../http/paging.js";
import { timeOf } from "../http/times.js";
import { offThread } from "../off-thread/index.js";
import { dagDetailJson, dagsJson } from "../views/dags.js";
import { lastStates } from "../views/fleets.js";
import { runJson } from "../views/runs.js";
import { pageOfRuns } from "./runs.js";

/** A page of the grid has fewer runs where it would have more cells than this. */
const GRID_CELLS = 20_000;

export const dagHandlers: Handlers<typeof dagRoutes> = {
  async listDags({ query }, { service, dags }) {
    const { glob: globs, tag: tags, fleet, in_fleet: inFleet, paused, retired, last_state: states } = query;
    const after = readCursor(query.cursor, z.string()) ?? "";
    const words = query.q?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
    let found = selectDags(dags.lists.all, { globs, tags, fleet, rows: query.row?.map(rowCondition) }).filter(
      (each) =>
        (each.retiredAt !== null) === retired &&
        (paused ?? each.paused) === each.paused &&
        (inFleet === undefined || inFleet === (each.fleet !== null)),
    );
    if (states) {
      const stateOf = await lastStates(service.store, found);
      found = found.filter((each) => states.includes(stateOf(each)));
    }
    const byRank: { deployed: DeployedDag; place: string }[][] = [];
    const pace = pacer();
    for (const [index, deployed] of found.entries()) {
      const rank = words.length === 0 ? 0 : dags.rank(deployed.dag, words);
      if (index % 500 === 0) await pace();
      if (rank === undefined) continue;
      byRank[rank] ??= [];
      byRank[rank].push({ deployed, place: rank + deployed.dagId });
    }
    const ranked = byRank.flat();
    const rest = ranked.filter(({ place }) => place > after);
    const { items, next_cursor } = pageFrom(rest, query.limit, ({ place }) => place);
    const page = items.map(({ deployed }) => deployed);
    return { items: await dagsJson(service, page), next_cursor, total: ranked.length };
  },

  getDag: ({ params }, { service, dags }) => dagDetailJson(service, dags.named(params.dag_id)),

  async getGrid({ params, query }, { service, dags, runs }) {
    const { dag } = dags.named(params.dag_id);
    const limit = Math.min(query.limit, Math.ceil(GRID_CELLS / dag.tasks.length));
    const page = await pageOfRuns(service.store, { dagIds: [dag.id] }, { ...query, limit });
    const items: GridRun[] = [];
    const pace = pacer();
    for (const run of page.items) {
      const { stages } = await runs.counts(await runs.reportOf({ ...run, conf: null }));
      items.push({ ...runJson(run), stages });
      await pace();
    }
    return { items, next_cursor: page.next_cursor };
  },

  async listVersions({ params, query }, parts) {
    const versions = await versionsOf(params.dag_id, parts);
    const after = readCursor(query.cursor, z.string());
    const rest = versions.slice(versions.findIndex(({ version }) => version === after) + 1);
    return pageFrom(rest, query.limit, ({ version }) => version);
  },

  async getVersion({ params: { dag_id: dagId, version } }, parts) {
    const found = (await versionsOf(dagId, parts)).find((each) => each.version === version);
    if (!found) throw new ApiError("not_found", `${dagId} has no version "${version}"`);
    return { ...found, definition: { ...(await parts.runs.definition(dagId, version)) } };
  },

  async getSource({ params, http }, { service, dags }) {
    const { dagId, version, file } = dags.named(params.dag_id);
    const { dagsFolder: folder, defaults, home, limits } = service.settings;
    const json = await offThread(
      "source",
      { dagId, version, file, folder, defaults, home, limits },
      http.req.raw.signal,
    );
    return http.body(json, 200, { "Content-Type": "application/json" });
  },

  async triggerDag({ params, body, exactField }, { service, dags }) {
    const deployed = dags.named(params.dag_id);
    if (deployed.retiredAt !== null) {
      throw new ApiError("conflict", `${deployed.dagId} is retired: its file or its row is gone`);
    }
    const logicalDate = timeOf(body.logical_date) ?? service.clock.now();
    const request = await manualRun(deployed, { conf: exactField("conf"), logicalDate }, service.settings);
    const [run] = (await service.control.trigger([{ ...request, versionIsStored: true }])) as [RunRecord];
    return {
      answer: runJson(run),
      audit: { action: "trigger", target: run.dagId, details: { run_id: run.id } },
    };
  },
};

async function versionsOf(dagId: string, { service, dags }: Parts): Promise<Version[]> {
  const current = dags.named(dagId).version;
  return (await service.store.history.versions(dagId)).map(({ version, createdAt }) => ({
    version,
    created_at: isoTime(createdAt),
    is_current: version === current,
  }));
}
