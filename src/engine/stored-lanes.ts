import { isDeepStrictEqual } from "node:util";
import type { Graph, GroupVertex, Scope } from "../core/graph.js";
import type { CheckedRow } from "../core/rows.js";
import type { LaneSet, StoredLanes } from "../core/run/lane-set.js";
import type { LaneRecord } from "../model/records.js";
import type { Resets } from "../store/resets.js";
import type { Store } from "../store/store.js";

/** What the store holds of a group's lanes, once it has been brought into line with the rows that they now have. */
export async function storedLanes(
  { frame, vertex }: LaneSet,
  rows: readonly CheckedRow[],
  store: Store,
  run: number,
): Promise<StoredLanes> {
  if (!frame.run.restored) return { lanes: [], tasks: [] };
  const lanes = await store.tasks.lanesOf(run, vertex.id, frame.index);
  const outdated = outdatedLanes(vertex, lanes, rows);
  if (outdated.length > 0) {
    const indexes = outdated.map(({ index }) => index);
    await store.transaction(({ resets }) => removeLanes(resets, run, vertex, indexes));
    for (const lane of outdated) Object.assign(lane, { state: "removed", task: null, error: null });
  }
  const open = lanes
    .filter(({ state }) => state === "pending" || state === "removed")
    .map(({ index }) => index);
  const members = vertex.inner.vertices.map(({ id }) => id);
  return { lanes, tasks: await store.tasks.inLanes(run, members, open) };
}

/** The indexes, in each group, of the lanes that have one of the keys or lie inside one that has. */
export async function lanesUnderKeys(
  resets: Resets,
  run: number,
  graph: Graph,
  keys: readonly string[],
): Promise<Map<Scope, Set<number>>> {
  const found = new Map<Scope, Set<number>>();
  for (const scope of graph.scopes) {
    if (!scope.group) continue;
    const named = await resets.findLanes(run, scope.group.id, "key", keys);
    const inner = await resets.findLanes(run, scope.group.id, "parent", found.get(scope.group.scope) ?? []);
    found.set(scope, new Set([...named, ...inner]));
  }
  return found;
}

/** With no `key` declared a lane may be known only by its position, so another row there is another item. */
function outdatedLanes(
  group: GroupVertex,
  lanes: readonly LaneRecord[],
  rows: readonly CheckedRow[],
): LaneRecord[] {
  if (lanes.length === 0) return [];
  const rowOfKey = new Map(rows.map(({ key, row }) => [key, row]));
  return lanes.filter(({ state, key, row }) => {
    if (state === "removed") return false;
    if (!rowOfKey.has(key)) return true;
    // Through JSON, as the stored row has been.
    return (
      group.lanes.key === undefined && !isDeepStrictEqual(row, JSON.parse(JSON.stringify(rowOfKey.get(key))))
    );
  });
}

async function removeLanes(
  resets: Resets,
  run: number,
  group: GroupVertex,
  lanes: readonly number[],
): Promise<void> {
  const { vertices } = group.inner;
  await resets.removeLanes(
    run,
    group.id,
    vertices.map(({ id }) => id),
    lanes,
  );
  for (const vertex of vertices) {
    if ("lanes" in vertex)
      await removeLanes(resets, run, vertex, await resets.findLanes(run, vertex.id, "parent", lanes));
  }
}
