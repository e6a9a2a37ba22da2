import { type GroupVertex, seenFrom, type TaskVertex, type Vertex } from "../core/graph.js";
import type { Frame } from "../core/run/frame.js";
import type { RunNode } from "../core/run/node.js";
import { PlainTask } from "../core/run/task-node.js";
import { type Output, type Outputs, type Page, type Queries, RETURN_VALUE } from "../model/attempt.js";
import { type LaneRecord, NO_INDEX } from "../model/records.js";
import type { Value } from "../model/value.js";
import type { Store } from "../store/store.js";

const PAGE_SIZE = 1000;
/** Each outer lane may hold many inner ones. */
const NESTED_PAGE_SIZE = 16;
const NO_LIMIT = 2 ** 31 - 1;

export type OutputAnswer = Queries["output"]["answer"];
export type OutputQuery = Omit<Queries["output"]["ask"], "task">;

export const NO_OUTPUT: OutputAnswer = { many: false, multipleOutputs: false, succeeded: false };

/** Where `target` is, as seen from a frame: the nearest node around that is it or holds it in its lanes. */
export function locate(from: Frame, target: Vertex): { frame: Frame; node: RunNode } {
  for (let frame = from; ; frame = frame.parent as Frame) {
    const vertex = seenFrom(frame.scope, target);
    if (vertex) return { frame, node: frame.node(vertex) };
  }
}

/** Reads the results of one run as a given lane sees them. */
export class OutputReader {
  constructor(
    private readonly store: Store,
    private readonly run: number,
    private readonly from: Frame,
  ) {}

  async output(target: TaskVertex, query: OutputQuery): Promise<OutputAnswer> {
    const { frame, node } = locate(this.from, target);
    if (node instanceof PlainTask) {
      const { outputs, multipleOutputs, state } = node.record;
      return {
        many: false,
        output: outputOf(outputs, query.key),
        multipleOutputs,
        succeeded: state === "success",
      };
    }
    return node.vertex === target ? this.ofItems(target, frame, query) : this.ofLanes(target, frame, query);
  }

  async lanes(target: GroupVertex, cursor: number | undefined): Promise<Page<Value>> {
    const page = await this.lanesUnder(locate(this.from, target).frame, target, cursor);
    const items = page.items.map(({ key, row, state, task, error }) => ({ key, row, state, task, error }));
    return { ...page, items };
  }

  /** As in Airflow, an item with no result is left out. */
  private async ofItems(target: TaskVertex, frame: Frame, query: OutputQuery): Promise<Page<Output>> {
    const { key, mapIndexes, cursor } = query;
    const first = mapIndexes?.reduce((a, b) => Math.min(a, b), NO_LIMIT) ?? 0;
    const last = mapIndexes?.reduce((a, b) => Math.max(a, b), NO_INDEX) ?? NO_LIMIT;
    const after = cursor ?? first - 1;
    const limit = Math.max(0, Math.min(PAGE_SIZE, last - after));
    const results = await this.store.results.ofItems(this.run, target.id, frame.index, after, limit);
    const wanted = mapIndexes && new Set(mapIndexes);
    const items = results
      .filter(({ mapIndex }) => wanted?.has(mapIndex) ?? true)
      .map(({ outputs }) => outputOf(outputs, key))
      .filter((output) => output !== undefined);
    return { many: true, items, cursor: results.length === PAGE_SIZE ? results.at(-1)?.mapIndex : undefined };
  }

  /** One result for each lane that succeeded, `None` included, in row order. */
  private async ofLanes(target: TaskVertex, frame: Frame, query: OutputQuery): Promise<Page<Output>> {
    const page = await this.lanesUnder(frame, target.scope.group as GroupVertex, query.cursor);
    const byLane = new Map<number, Output[]>();
    for (const lane of page.items) if (lane.state === "success") byLane.set(lane.index, []);
    const wanted = query.mapIndexes && new Set(query.mapIndexes);
    for (const { lane, mapIndex, outputs } of await this.store.results.ofLanes(this.run, target.id, [
      ...byLane.keys(),
    ])) {
      const output = outputOf(outputs, query.key);
      if (wanted?.has(mapIndex) === false || (output === undefined && target.task.expansion)) continue;
      byLane.get(lane)?.push(output ?? null);
    }
    return { ...page, items: [...byLane.values()].flat() };
  }

  /** The lanes of `group` that lie under a frame, however deep. A page ends between two of the outermost. */
  private async lanesUnder(
    frame: Frame,
    group: GroupVertex,
    cursor: number | undefined,
  ): Promise<Page<LaneRecord>> {
    const { results } = this.store;
    if (group.scope === frame.scope) {
      const items = await results.lanes(this.run, group.id, frame.index, cursor ?? NO_INDEX, PAGE_SIZE);
      return { many: true, items, cursor: items.length === PAGE_SIZE ? items.at(-1)?.position : undefined };
    }
    const path: GroupVertex[] = [];
    for (let each = group; each.scope !== frame.scope; each = each.scope.group as GroupVertex)
      path.unshift(each);
    const outermost = seenFrom(frame.scope, group) as GroupVertex;
    const outer = await results.lanes(
      this.run,
      outermost.id,
      frame.index,
      cursor ?? NO_INDEX,
      NESTED_PAGE_SIZE,
    );
    let items = outer;
    for (const { id } of path) {
      const inner: LaneRecord[][] = [];
      for (const { index } of items) inner.push(await results.lanes(this.run, id, index, NO_INDEX, NO_LIMIT));
      items = inner.flat();
    }
    return {
      many: true,
      items,
      cursor: outer.length === NESTED_PAGE_SIZE ? outer.at(-1)?.position : undefined,
    };
  }
}

function outputOf(outputs: Outputs | null, key: string = RETURN_VALUE): Output | undefined {
  return outputs && Object.hasOwn(outputs, key) ? outputs[key] : undefined;
}
