import type { GroupVertex } from "../../core/graph.js";
import { NO_INDEX } from "../../model/records.js";
import type { TaskState } from "../../model/states.js";
import { didYouMean } from "../../model/suggest.js";
import { UserError } from "../../model/user-error.js";
import type { RunReport } from "../../project/run-report.js";
import type { ListedLane } from "../../store/instances.js";
import { pacer } from "../../store/pace.js";
import type { Store } from "../../store/store.js";
import type * as api from "../contract/index.js";
import { TASK_LETTERS } from "../contract/letters.js";
import { ApiError } from "../http/errors.js";
import { moreUrgent } from "./runs.js";

const LONGEST_ERROR = 200;

type Filter = Omit<api.QueryOf<api.Api["getMatrix"]>, "cursor" | "limit">;

export function laneGroupOf({ graph, dag }: RunReport, id: string): GroupVertex {
  const vertex = graph.vertices.get(id);
  if (vertex && "lanes" in vertex) return vertex;
  const known = dag.laneGroups.map((group) => group.id);
  throw new ApiError("not_found", `${dag.id} has no lane group "${id}".${didYouMean(id, known)}`);
}

export function stagesOf({ inner }: GroupVertex): api.Matrix["stages"] {
  return inner.vertices.map((vertex) => ({
    id: vertex.id,
    kind: "lanes" in vertex ? "lanes" : vertex.task.expansion ? "mapped" : "task",
  }));
}

/** At least `count` of the lanes after an index that meet the filter, if there are so many. */
export async function matrixLanes(
  store: Store,
  report: RunReport,
  group: GroupVertex,
  filter: Filter,
  { after, count }: { readonly after: number | undefined; readonly count: number },
): Promise<api.Lane[]> {
  const meetsLane = laneFilter(filter);
  const meetsCells = cellFilter(group, filter);
  const found: api.Lane[] = [];
  for await (const page of store.instances.lanes(report.run.serial, group.id, after)) {
    const lanes = page.filter(meetsLane);
    const rows = await cellsOf(store, report, group, lanes);
    for (const [at, { index, parent, key, state, error }] of lanes.entries()) {
      const cells = rows[at] as string;
      if (!meetsCells(cells)) continue;
      const outer = parent === NO_INDEX ? undefined : parent;
      found.push({ index, parent: outer, key, state, cells, error: error?.slice(0, LONGEST_ERROR) });
    }
    if (found.length >= count) break;
  }
  return found;
}

/** A lane that its source no longer lists is shown only when it is asked for. */
function laneFilter({ q = "", state: states, parent }: Filter): (lane: ListedLane) => boolean {
  const part = q.trim().toLowerCase();
  return (lane) =>
    (states?.includes(lane.state) ?? lane.state !== "removed") &&
    (parent === undefined || lane.parent === parent) &&
    (part === "" || lane.key.toLowerCase().includes(part));
}

function cellFilter({ id, inner }: GroupVertex, { stage, cell }: Filter): (cells: string) => boolean {
  const column = inner.vertices.findIndex((vertex) => vertex.id === stage);
  if (stage !== undefined && column < 0) throw new UserError(`"${stage}" is not a stage of ${id}`);
  const letters = cell?.map((state) => TASK_LETTERS[state]);
  return (cells) =>
    letters?.some((letter) => (column < 0 ? cells.includes(letter) : cells[column] === letter)) ?? true;
}

async function cellsOf(
  store: Store,
  report: RunReport,
  { inner }: GroupVertex,
  lanes: readonly ListedLane[],
): Promise<string[]> {
  const rows = lanes.map(() => "");
  const [first, last] = [lanes[0], lanes.at(-1)];
  if (!first || !last) return rows;
  const pace = pacer();
  for (const { id } of inner.vertices) {
    const states = new Map<number, TaskState>();
    const byState = await store.instances.lanesByState(report.run.serial, id, first.index, last.index);
    for (const [state, indexes] of byState)
      for (const lane of indexes) states.set(lane, moreUrgent(states.get(lane), state));
    lanes.forEach(({ index, state }, at) => {
      rows[at] += TASK_LETTERS[states.get(index) ?? (state === "removed" ? state : report.unreachedState)];
    });
    await pace();
  }
  return rows;
}
