import { z } from "zod";
import { rowCondition, selectDags } from "../../service/select.js";
import type { fleetRoutes } from "../contract/fleets.js";
import type { Handlers } from "../http/handler.js";
import { pageFrom, readCursor } from "../http/paging.js";
import { timeOf } from "../http/times.js";
import { dagsJson } from "../views/dags.js";
import {
  allFleets,
  columnsOf,
  fleetJson,
  fleetNamed,
  fleetRowsJson,
  healthOf,
  lastStates,
} from "../views/fleets.js";
import { recentFailures } from "../views/recent-failures.js";

const DAY_MS = 86_400_000;
const LONE_DAGS = 200;

export const fleetHandlers: Handlers<typeof fleetRoutes> = {
  async getOverview({ query }, { service, dags }) {
    const fleets = await allFleets(service.store, dags);
    const { active } = dags.lists;
    const stateOf = await lastStates(service.store, active);
    const lone = active.filter(({ fleet }) => fleet === null);
    const failedFirst = lone.toSorted(
      (a, b) => Number(stateOf(b) === "failed") - Number(stateOf(a) === "failed"),
    );
    return {
      trouble: service.trouble ?? null,
      ...(await recentFailures(service, timeOf(query.since) ?? service.clock.now() - DAY_MS)),
      fleets: fleets.map((fleet) => fleetJson(fleet, stateOf)),
      dags: await dagsJson(service, failedFirst.slice(0, LONE_DAGS)),
      lone_dags: lone.length,
      health: healthOf(active, stateOf),
    };
  },

  async listFleets(_, { service, dags }) {
    const fleets = await allFleets(service.store, dags);
    const stateOf = await lastStates(
      service.store,
      fleets.flatMap(({ members }) => members),
    );
    return { items: fleets.map((fleet) => fleetJson(fleet, stateOf)) };
  },

  async getFleet({ params }, { service, dags }) {
    const fleet = await fleetNamed(service.store, dags, params.fleet_id);
    return fleetJson(fleet, await lastStates(service.store, fleet.members));
  },

  async listFleetRows({ params, query }, { service, dags }) {
    const { members } = await fleetNamed(service.store, dags, params.fleet_id);
    const after = readCursor(query.cursor, z.string()) ?? "";
    const selected = selectDags(members, { ids: query.dag_id, rows: query.row?.map(rowCondition) });
    const rest = selected.filter(({ dagId }) => dagId > after);
    const { items, next_cursor } = pageFrom(rest, query.limit, ({ dagId }) => dagId);
    const columns = columnsOf(members);
    const rows = await fleetRowsJson(service.store, items, columns, query.runs);
    return { columns, total: selected.length, items: rows, next_cursor };
  },
};
