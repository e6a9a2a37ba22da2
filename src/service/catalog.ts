import { shareWith } from "../compile/share.js";
import type { Dag } from "../model/dag.js";
import type { DagRecord } from "../model/records.js";
import { chunks } from "../store/bulk.js";
import { pacer } from "../store/pace.js";
import type { Store } from "../store/store.js";

const VERSIONS_PER_COMMIT = 500;

export interface Deployable {
  readonly dag: Dag;
  readonly version: string;
  /** Relative to the DAG folder. */
  readonly file: string;
}

export interface DeployedDag extends DagRecord {
  readonly dag: Dag;
}

/** The deployed DAGs, held in memory and kept in step with the store by `refresh`. */
export class Catalog {
  private readonly byId = new Map<string, DeployedDag>();
  private readonly listeners = new Set<(changed: readonly DeployedDag[]) => void>();
  private revision = 0;
  private lastWork: Promise<unknown> = Promise.resolve();

  constructor(private readonly store: Store) {}

  /** Retired DAGs are included. */
  get dags(): ReadonlyMap<string, DeployedDag> {
    return this.byId;
  }

  onChange(listener: (changed: readonly DeployedDag[]) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Reads what has changed in the store, as when another process has paused a DAG. */
  refresh(): Promise<void> {
    return this.inTurn(() => this.readChanges(new Map()));
  }

  /**
   * Swaps in new versions and retires DAGs, all at once or not at all. What has not changed is not written.
   * A leader gives its own `store`, which is fenced.
   */
  deploy(
    live: readonly Deployable[],
    retired: readonly string[],
    now: number,
    store = this.store,
  ): Promise<void> {
    return this.inTurn(async () => {
      const definitions = new Map(live.map(({ version, dag }) => [version, dag]));
      await this.readChanges(definitions);
      const changed = live.filter(({ dag, version, file }) => {
        const current = this.byId.get(dag.id);
        return current?.version !== version || current.file !== file || current.retiredAt !== null;
      });
      const going = retired.filter((id) => this.byId.get(id)?.retiredAt === null);
      if (changed.length + going.length === 0) return;
      const fleetsPaused = this.fleetsPaused();
      const deployments = changed.map(({ dag, version, file }) => {
        const fleet = dag.fleet?.template ?? null;
        return { dagId: dag.id, version, file, fleet, paused: fleetsPaused.get(fleet) ?? dag.startsPaused };
      });
      // Nothing reads a version before a DAG points to it, so most go ahead and the swap itself is short.
      const pace = pacer();
      for (const chunk of chunks(changed.slice(VERSIONS_PER_COMMIT), VERSIONS_PER_COMMIT)) {
        await store.transaction(({ runs }) => runs.saveVersions(chunk, now));
        await pace();
      }
      await store.transaction(async ({ runs, dags }) => {
        const saved = await runs.savedVersions(changed.map(({ version }) => version));
        await runs.saveVersions(
          changed.filter(({ version }) => !saved.has(version)),
          now,
        );
        await dags.deploy(deployments);
        await dags.retire(going, now);
      });
      await pace();
      await this.readChanges(definitions);
      await store.bell.ring();
    });
  }

  /** A new row follows its fleet, which is on when at least half of its DAGs are. */
  private fleetsPaused(): Map<string | null, boolean> {
    const lean = new Map<string | null, number>();
    for (const { fleet, paused, retiredAt } of this.byId.values()) {
      if (fleet !== null && retiredAt === null) lean.set(fleet, (lean.get(fleet) ?? 0) + (paused ? 1 : -1));
    }
    return new Map([...lean].map(([fleet, towardsPaused]) => [fleet, towardsPaused > 0]));
  }

  private async readChanges(definitions: ReadonlyMap<string, Dag>): Promise<void> {
    const changed: DeployedDag[] = [];
    for (const record of await this.store.dags.list(this.revision)) {
      const current = this.byId.get(record.dagId);
      const known = current?.version === record.version ? current.dag : definitions.get(record.version);
      // Read back one by one, the DAGs of a fleet would each have their own copy of what they share.
      const dag = known ?? shareWith(changed.at(-1)?.dag, await this.store.runs.definition(record.version));
      changed.push({ ...record, dag });
    }
    for (const entry of changed) {
      this.byId.set(entry.dagId, entry);
      this.revision = Math.max(this.revision, entry.revision);
    }
    if (changed.length > 0) for (const listener of this.listeners) listener(changed);
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.lastWork.then(work);
    this.lastWork = done.catch(() => {});
    return done;
  }
}
