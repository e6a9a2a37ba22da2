import type { Dag } from "../../model/dag.js";
import { groupBy } from "../group-by.js";
import type { Change, ChangedDag } from "./index.js";

/** Changes that the same DAGs share. */
export interface Theme {
  readonly dags: readonly Dag[];
  /** Where `varies` is set, each DAG has its own values, and these are the first one's. */
  readonly changes: (Change & { readonly varies?: true })[];
}

type Hit = { readonly dag: Dag; readonly change: Change };

/** Tells once what an edit of a template or of defaults does to many DAGs. Up to `mostValues` are kept apart. */
export function themesOf(changed: readonly ChangedDag[], mostValues: number): Theme[] {
  const hits = changed.flatMap(({ dag, changes }) => changes.map((change): Hit => ({ dag, change })));
  const byKey = groupBy(hits, ({ dag, change: { task, group, key, row } }) => [
    dag.fleet?.template,
    task,
    group,
    key,
    row,
  ]);
  const shared = byKey.flatMap((alike) => {
    const byValue = groupBy(alike, ({ change: { kind, before, after } }) => [kind, before, after]);
    const varies = byValue.length > mostValues && alike[0].dag.fleet !== undefined;
    return (varies ? [alike] : byValue).map((same) => ({
      dags: same.map(({ dag }) => dag),
      change: { ...same[0].change, ...(varies && { varies }) },
    }));
  });
  return groupBy(shared, ({ dags }) => dags.map(({ id }) => id))
    .map((parts) => ({ dags: parts[0].dags, changes: parts.map(({ change }) => change) }))
    .sort((one, other) => other.dags.length - one.dags.length);
}
