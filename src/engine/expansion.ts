import { expansionInputs, type GroupVertex, type TaskVertex } from "../core/graph.js";
import type { Frame } from "../core/run/frame.js";
import { LaneSet } from "../core/run/lane-set.js";
import type { Expanding } from "../core/run/run.js";
import { type Arg, type ArgLeaf, isArgLeaf, leavesOf, type OutputArg } from "../model/arg.js";
import { isStored, type Output, type Page, RETURN_VALUE, type StoredOutput } from "../model/attempt.js";
import { UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import type { Store } from "../store/store.js";
import { renderRows, TemplateError } from "../template/index.js";
import { OutputReader } from "./outputs.js";
import { storedLanes } from "./stored-lanes.js";

export interface ExpansionSources {
  readonly store: Store;
  readonly run: number;
  /** Gives the value of an output that was too large to keep in the store. */
  readOutput(output: Output): Promise<Value>;
}

/** Reads what a node is mapped over, and expands it. Input that cannot be mapped over fails the node. */
export async function expand(node: Expanding, sources: ExpansionSources): Promise<void> {
  const reader = new InputReader(node.frame, sources);
  try {
    if (node instanceof LaneSet) {
      const rows = node.rowsFrom(await reader.whole(node.vertex.lanes.rows));
      node.expand(rows, await storedLanes(node, rows, sources.store, sources.run));
    } else {
      // What is inside a list that the author wrote is left for the worker, which renders it.
      const inputs: Arg[] = [];
      for (const input of expansionInputs(node.vertex))
        inputs.push(isArgLeaf(input) ? await reader.leaf(input) : input);
      node.expand(inputs);
    }
  } catch (error) {
    if (!(error instanceof UserError || error instanceof TemplateError)) throw error;
    node.conclude("failed", error.message);
  }
  node.frame.leave();
}

class InputReader {
  private readonly outputs: OutputReader;

  constructor(
    private readonly frame: Frame,
    private readonly sources: ExpansionSources,
  ) {
    this.outputs = new OutputReader(sources.store, sources.run, frame);
  }

  /** The argument with every leaf filled in. */
  async whole(arg: Arg): Promise<Value> {
    if (isArgLeaf(arg)) return this.leaf(arg);
    if (leavesOf(arg).length === 0) return arg as Value;
    const parts: [string, Value][] = [];
    for (const [name, part] of Object.entries(arg as object)) parts.push([name, await this.whole(part)]);
    return Array.isArray(arg) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
  }

  async leaf(leaf: ArgLeaf): Promise<Value> {
    const { vertices } = this.frame.run.graph;
    switch (leaf.$) {
      case "output":
        return this.output(vertices.get(leaf.task) as TaskVertex, leaf);
      case "lanes":
        return this.allPages((cursor) => this.outputs.lanes(vertices.get(leaf.group) as GroupVertex, cursor));
      case "template":
        return leaf.rows ? renderRows(leaf.source, this.frame.rows) : leaf.source;
      default:
        throw new UserError("only data, a row's value or a task's result can be mapped over");
    }
  }

  private async output(task: TaskVertex, { key = RETURN_VALUE }: OutputArg): Promise<Value> {
    const first = await this.outputs.output(task, { key });
    if (first.many) {
      return this.allPages(async (cursor) =>
        cursor === undefined ? first : ((await this.outputs.output(task, { key, cursor })) as Page<Output>),
      );
    }
    if (first.output === undefined && key !== RETURN_VALUE) {
      throw new UserError(`"${task.id}" has no output "${key}" to map over`);
    }
    return this.value(first.output ?? null);
  }

  private async allPages(read: (cursor?: number) => Promise<Page<Output>>): Promise<Value[]> {
    const values: Value[] = [];
    for (let page = await read(); ; page = await read(page.cursor)) {
      for (const item of page.items)
        values.push(isStored(item) ? await this.sources.readOutput(withoutSecret(item)) : item);
      if (page.cursor === undefined) return values;
    }
  }

  private async value(output: Output): Promise<Value> {
    return isStored(output) ? this.sources.readOutput(withoutSecret(output)) : output;
  }
}

/** Rows and labels are stored and shown as they are, and the masked value would be wrong data. */
function withoutSecret(output: StoredOutput): StoredOutput {
  if (output.sealed === undefined) return output;
  throw new UserError(
    "What it is mapped over holds a secret. Return the id of the connection or the name of the variable instead",
  );
}
