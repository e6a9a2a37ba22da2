import { describeSchedule } from "../../core/timetable/index.js";
import type { Schedule } from "../../model/schedule.js";
import type { DeployedDag } from "../../service/catalog.js";
import { cellsOf, cellText } from "../../service/select.js";
import { pacer } from "../../store/pace.js";
import type { Store } from "../../store/store.js";
import type * as api from "../contract/index.js";
import { RUN_LETTERS } from "../contract/letters.js";
import { fleetName } from "./dags.js";

export type LastStates = (deployed: DeployedDag) => keyof api.Health;

const STATE_OF_LETTER = new Map<string | undefined, api.RunState>(
  Object.entries(RUN_LETTERS).map(([state, letter]) => [letter, state as api.RunState]),
);

export async function lastStates(store: Store, dags: readonly DeployedDag[]): Promise<LastStates> {
  const letters = await store.history.recentStates(
    dags.map(({ dagId }) => dagId),
    1,
  );
  return ({ dagId }) => STATE_OF_LETTER.get(letters.get(dagId)) ?? "none";
}

export function healthOf(dags: readonly DeployedDag[], stateOf: LastStates): api.Health {
  const health = { queued: 0, running: 0, success: 0, failed: 0, none: 0 };
  for (const deployed of dags) health[stateOf(deployed)]++;
  return health;
}

export function fleetJson(id: string, members: readonly DeployedDag[], stateOf: LastStates): api.Fleet {
  const { file, dag: first } = members[0] as DeployedDag;
  const schedule = describeSchedule(first.schedule);
  const isAlike = (other: Schedule): boolean =>
    other === first.schedule || describeSchedule(other) === schedule;
  return {
    id,
    name: fleetName(id),
    file,
    schedule: members.every(({ dag }) => isAlike(dag.schedule)) ? schedule : null,
    dags: members.length,
    paused: members.filter(({ paused }) => paused).length,
    health: healthOf(members, stateOf),
  };
}

/** Rows need not all have the same columns. */
export function columnsOf(members: readonly DeployedDag[]): string[] {
  const columns = new Set<string>();
  for (const { dag } of members) for (const [name] of cellsOf(dag)) columns.add(name);
  return [...columns];
}

export async function fleetRowsJson(
  store: Store,
  members: readonly DeployedDag[],
  columns: readonly string[],
  runs: number,
): Promise<api.FleetRow[]> {
  const recent = await store.history.recentStates(
    members.map(({ dagId }) => dagId),
    runs,
  );
  const rows: api.FleetRow[] = [];
  const pace = pacer();
  for (const { dag, paused } of members) {
    const cells = new Map(cellsOf(dag));
    const count = rows.push({
      dag_id: dag.id,
      key: dag.fleet?.key ?? "",
      paused,
      cells: columns.map((column) => cellText(cells.get(column) ?? null)),
      recent_runs: recent.get(dag.id) ?? "",
    });
    if (count % 500 === 0) await pace();
  }
  return rows;
}
