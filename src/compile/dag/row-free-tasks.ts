import type { Task } from "../../model/dag.js";
import type { Pass } from "../scope.js";
import type { Place } from "../yaml/index.js";
import type { Item, Layout } from "./layout.js";
import type { Links } from "./links.js";
import type { Writable } from "./task.js";

interface Known {
  readonly task: Task;
  readonly after: readonly { readonly id: string; readonly at: Place }[];
}

/** The tasks of a fleet that do not read its row. Each is read once, and copied for the other rows. */
export class RowFreeTasks {
  readonly #known = new Map<string, Known>();

  /** Ask only while nothing that the task inherits, and no name in the DAG, has come from the row. */
  reuseOr(
    read: () => Writable<Task> | undefined,
    item: Item,
    layout: Layout,
    links: Links,
    pass: Pass,
  ): Writable<Task> | undefined {
    const known = this.#known.get(item.id);
    if (known) {
      for (const { id, at } of known.after) links.all.push({ from: layout.withId(id) ?? item, to: item, at });
      return { ...known.task };
    }
    const { rowReads } = pass;
    const { errorCount } = pass.diagnostics;
    const firstLink = links.all.length;
    const task = read();
    if (task && pass.rowReads === rowReads && pass.diagnostics.errorCount === errorCount) {
      const after = links.all.slice(firstLink).map(({ from, at }) => ({ id: from.id, at }));
      this.#known.set(item.id, { task: { ...task }, after });
    }
    return task;
  }
}
