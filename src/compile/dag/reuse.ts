import type { Fields } from "../keys/fields.js";
import type { Scope } from "../scope.js";
import type { Node } from "../yaml/index.js";
import type { Graph } from "./graph.js";
import { RowFreeTasks } from "./row-free-tasks.js";

const GRAPH_KEYS = ["tasks", "task_groups", "default_args"];

/** The DAGs of one file often differ in all but their tasks. Those are then read once, and shared. */
export class GraphReuse {
  #rowFree = { context: "", tasks: new RowFreeTasks() };
  #last: { fields: Fields; context: string; graph: Graph; isOursAlone: boolean } | undefined;

  /** `context` tells apart whatever else bears on the graph. */
  reuseOr(read: (rowFree?: RowFreeTasks) => Graph, fields: Fields, context: string, scope: Scope): Graph {
    const { pass } = scope;
    const last = this.#last;
    const isSame = (key: string): boolean => isSameNode(fields.get(key)?.value, last?.fields.get(key)?.value);
    if (last?.context === context && GRAPH_KEYS.every(isSame)) {
      pass.isOursAlone ||= last.isOursAlone;
      return last.graph;
    }
    const { rowReads, differenceCount } = pass;
    const { reportCount } = pass.diagnostics;
    if (this.#rowFree.context !== context) this.#rowFree = { context, tasks: new RowFreeTasks() };
    const graph = read(scope.rows.length > 0 ? this.#rowFree.tasks : undefined);
    // Whatever was reported must be reported again, at the next DAG's own lines.
    const isQuiet =
      pass.diagnostics.reportCount === reportCount &&
      (pass.isOursAlone || pass.differenceCount === differenceCount);
    const holdsForOthers = isQuiet && pass.rowReads === rowReads;
    this.#last = holdsForOthers ? { fields, context, graph, isOursAlone: pass.isOursAlone } : undefined;
    return graph;
  }
}

function isSameNode(one: Node | undefined, other: Node | undefined): boolean {
  if (one === other) return true;
  if (!one || !other || one.tag !== other.tag || one.source !== other.source || one.faulty || other.faulty)
    return false;
  if (one.kind === "scalar")
    return other.kind === "scalar" && one.text === other.text && one.plain === other.plain;
  if (one.kind === "list") {
    if (other.kind !== "list" || one.items.length !== other.items.length) return false;
    return one.items.every((item, index) => isSameNode(item, other.items[index]));
  }
  if (other.kind !== "mapping" || one.entries.length !== other.entries.length) return false;
  return one.entries.every(
    ({ key, value }, index) =>
      isSameNode(key, other.entries[index]?.key) && isSameNode(value, other.entries[index]?.value),
  );
}
