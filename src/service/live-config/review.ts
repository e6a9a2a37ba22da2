import { relative } from "node:path";
import type { CompiledDag, CompiledProject, Failure } from "../../compile/index.js";
import { readTextFile } from "../../compile/text-file.js";
import type { HeldChange } from "../../model/config-status.js";
import type { Limits } from "../../model/limits.js";
import type { DagSummary, Deployed } from "./deployed.js";
import { FailureIndex } from "./failures.js";
import { digestOf } from "./fingerprints.js";

/** What to do to the deployed DAGs, so that they match the files. */
export interface Review {
  readonly changed: readonly CompiledDag[];
  readonly retired: readonly string[];
  readonly held: readonly HeldChange[];
  /** The DAGs that stay at their last good version, by the cause. */
  readonly kept: ReadonlyMap<Failure, readonly string[]>;
}

const SMALLEST_GUARDED_FLEET = 10;
const TOP_LEVEL_KEY = /^["']?([^\s#].*?)["']? *:(?:\s|$)/gm;

export function review(
  project: CompiledProject,
  deployed: Deployed,
  confirmed: readonly string[],
  limits: Limits,
): Review {
  const compiled = new Map(project.dags.map((dag) => [dag.dag.id, dag]));
  const contests = new FailureIndex(project.failures.filter(({ isContested }) => isContested));
  const failures = new FailureIndex(project.failures);
  const disguises = new Disguises(project, limits);
  const kept = new Map<Failure, string[]>();
  const removed: DagSummary[] = [];
  for (const dag of deployed.byId.values()) {
    const isMissing = !compiled.has(dag.id);
    // A row must not freeze a DAG that is written out, by claiming its id.
    const cause = isMissing ? (failures.of(dag) ?? disguises.of(dag)) : dag.template && contests.of(dag);
    if (cause) {
      compiled.delete(dag.id);
      append(kept, cause, dag.id);
    } else if (isMissing) removed.push(dag);
  }
  const changed = [...compiled.values()].filter(({ dag, version, file }) => {
    const current = deployed.byId.get(dag.id);
    return current?.version !== version || current.file !== file;
  });
  const held = holdsOf(removed, changed, deployed, project.folder).filter(
    ({ id }) => !confirmed.includes(id),
  );
  const waiting = new Set(held.flatMap(({ retires, adds, changes }) => [...retires, ...adds, ...changes]));
  return {
    changed: changed.filter(({ dag }) => !waiting.has(dag.id)),
    retired: removed.map(({ id }) => id).filter((id) => !waiting.has(id)),
    held,
    kept,
  };
}

function holdsOf(
  removed: readonly DagSummary[],
  changed: readonly CompiledDag[],
  deployed: Deployed,
  folder: string,
): HeldChange[] {
  if (removed.length === 0) return [];
  const [fleets, losses] = [byFleet(deployed.byId.values()), byFleet(removed)];
  return [...losses].flatMap(([fleet, going]) => {
    const dags = fleets.get(fleet)?.length ?? 0;
    if (dags < SMALLEST_GUARDED_FLEET || going.length * 2 <= dags) return [];
    const { file } = going[0] as DagSummary;
    // A new template in the same file may be this one with other ids, and both must not run at once.
    const along = changed.filter(({ dag, file: other }) => {
      const template = dag.fleet?.template;
      return template === fleet || (template !== undefined && other === file && !fleets.has(template));
    });
    const retires = going.map(({ id }) => id).sort();
    const ids = along.map(({ dag }) => dag.id).sort();
    return {
      id: digestOf(JSON.stringify([fleet, retires, along.map(({ version }) => version).sort()])).slice(0, 12),
      fleet,
      file: relative(folder, file),
      dags,
      retires,
      adds: ids.filter((id) => !deployed.byId.has(id)),
      changes: ids.filter((id) => deployed.byId.has(id)),
    };
  });
}

function byFleet(dags: Iterable<DagSummary>): Map<string, DagSummary[]> {
  const fleets = new Map<string, DagSummary[]>();
  for (const dag of dags) if (dag.template !== undefined) append(fleets, dag.template, dag);
  return fleets;
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** A DAG that seems removed may have been broken by the same edit that moved it or respelt its template. */
class Disguises {
  private readonly byName = new Map<string, Failure>();
  private readonly templatesByFile = new Map<string, Failure>();
  private readonly compiledTemplates = new Set<string>();
  private isRead = false;

  constructor(
    private readonly project: CompiledProject,
    private readonly limits: Limits,
  ) {}

  of({ id, file, template }: DagSummary): Failure | undefined {
    if (!this.isRead) this.read();
    if (template === undefined) return this.byName.get(id);
    return this.compiledTemplates.has(template)
      ? undefined
      : (this.byName.get(template) ?? this.templatesByFile.get(file));
  }

  private read(): void {
    this.isRead = true;
    for (const { fleets } of this.project.files)
      for (const { template } of fleets) this.compiledTemplates.add(template);
    for (const failure of this.project.failures) {
      const { file, dagId, template, at } = failure;
      if (at || dagId !== undefined) continue;
      if (template !== undefined) this.templatesByFile.set(file, failure);
      for (const name of template === undefined ? this.namesIn(file) : [template])
        this.byName.set(name, failure);
    }
  }

  private namesIn(file: string): string[] {
    try {
      return Array.from(readTextFile(file, this.limits).matchAll(TOP_LEVEL_KEY), ([, name = ""]) => name);
    } catch {
      return [];
    }
  }
}
