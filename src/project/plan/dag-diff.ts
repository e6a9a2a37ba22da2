import { isDeepStrictEqual } from "node:util";
import type { Dag, LaneGroup } from "../../model/dag.js";
import { dagFacts, type Facts, groupFacts, laneFacts, laneRows, taskFacts } from "./facts.js";

/** With no `task` or `group` it is the DAG's own. With no `key`, the whole task or group came or went. */
export interface Change {
  readonly kind: "added" | "changed" | "removed";
  readonly task?: string;
  readonly group?: string;
  readonly key?: string;
  /** The key of a row of lanes. */
  readonly row?: string;
  readonly before?: string;
  readonly after?: string;
}

type Subject = Pick<Change, "task" | "group">;

/** In what two versions of a DAG differ. It is never empty, so give only DAGs that do. */
export function diffDags(before: Dag, after: Dag): Change[] {
  const changes = [
    ...diffFacts(dagFacts(before), dagFacts(after)),
    ...diffParts(before.groups, after.groups, (group) => ({ group }), byFacts(groupFacts)),
    ...diffParts(before.laneGroups, after.laneGroups, lanesSubject, diffLanes).map((change) =>
      change.key === undefined ? { ...change, key: "for_each" } : change,
    ),
    ...diffParts(before.tasks, after.tasks, (task) => ({ task }), byFacts(taskFacts)),
  ];
  if (changes.length > 0) return changes;
  const isSameOrder = before.tasks.every(({ id }, index) => id === after.tasks[index]?.id);
  return [
    { kind: "changed", key: isSameOrder ? "the order or spelling of keys or rows" : "the order of tasks" },
  ];
}

function lanesSubject(id: string): Subject {
  return id.endsWith("[]") ? { task: id.slice(0, -2) } : { group: id };
}

function byFacts<Part>(factsOf: (part: Part) => Facts): (before: Part, after: Part) => Change[] {
  return (before, after) => diffFacts(factsOf(before), factsOf(after));
}

function diffParts<Part extends { readonly id: string }>(
  before: readonly Part[],
  after: readonly Part[],
  subjectOf: (id: string) => Subject,
  diff: (before: Part, after: Part) => Change[],
): Change[] {
  const gone = new Map(before.map((part) => [part.id, part]));
  const changes = after.flatMap((part): Change[] => {
    const old = gone.get(part.id);
    gone.delete(part.id);
    const own: Change[] = !old ? [{ kind: "added" }] : isDeepStrictEqual(old, part) ? [] : diff(old, part);
    return own.map((change) => ({ ...change, ...subjectOf(part.id) }));
  });
  return [...changes, ...[...gone.keys()].map((id): Change => ({ kind: "removed", ...subjectOf(id) }))];
}

/** A table of lanes may be long, so its rows are compared one by one. */
function diffLanes(before: LaneGroup, after: LaneGroup): Change[] {
  const [oldRows, newRows] = [laneRows(before), laneRows(after)];
  if (!oldRows || !newRows) return diffFacts(laneFacts(before), laneFacts(after));
  return [
    ...diffFacts(laneFacts({ ...before, rows: [] }), laneFacts({ ...after, rows: [] })),
    ...diffFacts(oldRows, newRows).map((change) => ({ ...change, key: "for_each.rows", row: change.key })),
  ];
}

function diffFacts(before: Facts, after: Facts): Change[] {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((key): Change[] => {
    const [old, now] = [before.get(key), after.get(key)];
    if (old === now) return [];
    const kind = old === undefined ? "added" : now === undefined ? "removed" : "changed";
    return [{ kind, key, before: old, after: now }];
  });
}
