import { createHash } from "node:crypto";
import type { Dag } from "../model/dag.js";

/** The DAGs of a fleet share most of their parts, so each part is hashed once. */
const hashes = new WeakMap<object, string>();

/** Changes when, and only when, the DAG does. The order in which a task's keys were written is no change. */
export function versionOf(dag: Dag): string {
  const tasks = dag.tasks.map((task) =>
    hashOnce(task, () => sortedEntries({ ...task, args: sortedEntries(task.args) })),
  );
  const laneGroups = dag.laneGroups.map((lanes) => hashOnce(lanes, () => sortedEntries(lanes)));
  return hash(sortedEntries({ ...dag, tasks, laneGroups }));
}

function hashOnce(part: object, contentOf: () => unknown): string {
  const known = hashes.get(part) ?? hash(contentOf());
  hashes.set(part, known);
  return known;
}

function hash(content: unknown): string {
  return createHash("sha256").update(JSON.stringify(content)).digest("hex").slice(0, 20);
}

function sortedEntries(record: object): [string, unknown][] {
  return Object.entries(record).sort(([one], [other]) => (one < other ? -1 : 1));
}
