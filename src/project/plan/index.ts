import { existsSync } from "node:fs";
import { type CompiledProject, isBroken } from "../../compile/index.js";
import type { Dag } from "../../model/dag.js";
import { type Change, diffDags } from "./dag-diff.js";

export type { Change };

/** A DAG as it was. `file` is absolute: where that file would be in the project as it is now. */
export interface Earlier {
  readonly dag: Dag;
  readonly version: string;
  readonly file: string;
}

export interface ChangedDag {
  readonly dag: Dag;
  readonly changes: readonly Change[];
}

export interface Plan {
  readonly added: readonly Dag[];
  readonly changed: readonly ChangedDag[];
  readonly removed: readonly Dag[];
  /** They no longer compile, and so keep their last good version. */
  readonly broken: readonly Dag[];
  readonly unchanged: readonly Dag[];
}

export function planOf(
  earlier: readonly Earlier[],
  project: Pick<CompiledProject, "dags" | "failures">,
): Plan {
  const missing = new Map(earlier.map((old) => [old.dag.id, old]));
  const [added, unchanged, removed, broken]: [Dag[], Dag[], Dag[], Dag[]] = [[], [], [], []];
  const changed: ChangedDag[] = [];
  for (const compiled of project.dags) {
    const { dag } = compiled;
    const old = missing.get(dag.id);
    missing.delete(dag.id);
    if (!old) added.push(dag);
    else if (old.version === compiled.version) unchanged.push(dag);
    else changed.push({ dag, changes: diffDags(old.dag, dag) });
  }

  // A DAG whose file is gone may have moved to a new file, which is too broken to show it.
  const knownFiles = new Set(earlier.map(({ file }) => file));
  const newFiles = [...new Set(project.failures.map(({ file }) => file))].filter(
    (file) => !knownFiles.has(file),
  );
  for (const { dag, file } of missing.values()) {
    const places = newFiles.length === 0 || existsSync(file) ? [file] : newFiles;
    (places.some((place) => isBroken({ dag, file: place }, project.failures)) ? broken : removed).push(dag);
  }
  return { added, changed, removed, broken, unchanged };
}
