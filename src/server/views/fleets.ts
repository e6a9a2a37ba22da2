import { describeSchedule } from "../../core/timetable/index.js";
import type { Schedule } from "../../model/schedule.js";
import { didYouMean } from "../../model/suggest.js";
import type { DeployedDag } from "../../service/catalog.js";
import { cellsOf, cellText } from "../../service/select.js";
import { pacer } from "../../store/pace.js";
import type { Store } from "../../store/store.js";
import type * as api from "../contract/index.js";
import { RUN_LETTERS } from "../contract/letters.js";
import { ApiError } from "../http/errors.js";
import type { DagIndex } from "./dag-index.js";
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

export interface FleetMembers {
  readonly id: string;
  readonly file: string;
  readonly members: readonly DeployedDag[];
}

function deployedFleet(id: string, members: readonly DeployedDag[]): FleetMembers {
  return { id, file: (members[0] as DeployedDag).file, members };
}

/** Those with no DAGs come last. They are listed so that their first row can be added. */
export async function allFleets(store: Store, dags: DagIndex): Promise<FleetMembers[]> {
  const templates = (await store.notes.get("config"))?.templates ?? [];
  const fleets = new Map<string, FleetMembers>();
  for (const [id, members] of dags.lists.fleets) fleets.set(id, deployedFleet(id, members));
  for (const { id, file } of templates) if (!fleets.has(id)) fleets.set(id, { id, file, members: [] });
  return [...fleets.values()];
}

export async function fleetNamed(store: Store, dags: DagIndex, wanted: string): Promise<FleetMembers> {
  const members = dags.lists.fleets.get(wanted);
  if (members) return deployedFleet(wanted, members);
  const fleets = await allFleets(store, dags);
  const fleet = fleets.find(({ id }) => id === wanted);
  if (fleet) return fleet;
  const known = fleets.map(({ id }) => id);
  throw new ApiError("not_found", `there is no fleet "${wanted}".${didYouMean(wanted, known)}`);
}

function sharedSchedule(members: readonly DeployedDag[]): string | null {
  const first = members[0]?.dag.schedule;
  if (first === undefined) return null;
  const described = describeSchedule(first);
  const isAlike = (other: Schedule): boolean => other === first || describeSchedule(other) === described;
  return members.every(({ dag }) => isAlike(dag.schedule)) ? described : null;
}

export function fleetJson({ id, file, members }: FleetMembers, stateOf: LastStates): api.Fleet {
  return {
    id,
    name: fleetName(id),
    file,
    schedule: sharedSchedule(members),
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
