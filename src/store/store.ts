import { Assets } from "./assets.js";
import { Audit } from "./audit.js";
import type { Backend, Bell, Lock, Terms } from "./backend.js";
import { type ChangesByRun, writeChanges } from "./changes.js";
import { Cipher } from "./cipher.js";
import { Dags } from "./dags.js";
import { Failures } from "./failures.js";
import { History } from "./history.js";
import { Instances } from "./instances.js";
import { Messages } from "./messages.js";
import { migrate } from "./migrations/index.js";
import { Notes } from "./notes.js";
import { Pruning } from "./pruning.js";
import { Resets } from "./resets.js";
import { Results } from "./results.js";
import type { RunFiles } from "./run-files/run-files.js";
import { Runs } from "./runs.js";
import { Secrets } from "./secrets.js";
import type { Db } from "./tables.js";
import { Tasks } from "./tasks.js";
import { Tokens } from "./tokens.js";

/** All that dagfleet keeps, as operations named for what they do. No SQL is written outside this folder. */
export class Store {
  private constructor(
    private readonly backend: Backend,
    private readonly db: Db,
    readonly cipher: Cipher,
  ) {}

  static async open(backend: Backend): Promise<Store> {
    try {
      await migrate(backend);
    } catch (error) {
      await backend.close();
      throw error;
    }
    return new Store(backend, backend.db, new Cipher(backend));
  }

  /** The same store on other terms. Call it outside any transaction. */
  under(terms: Terms): Store {
    const backend = this.backend.under(terms);
    return backend === this.backend ? this : new Store(backend, backend.db, this.cipher);
  }

  /**
   * Resolves once all of `work` is on disk. If it throws, none of it is. `work` must use only the store that it is
   * given, and change nothing else: it is called again if its connection breaks.
   */
  transaction<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    // Within a transaction, it is simply a part of that one.
    if (this.db.isTransaction) return work(this);
    return this.backend.transaction((db) => work(new Store(this.backend, db, this.cipher)));
  }

  write(changes: ChangesByRun): Promise<void> {
    return writeChanges(this.db, this.backend.upsert, changes);
  }

  get runs(): Runs {
    return new Runs(this.db);
  }

  get tasks(): Tasks {
    return new Tasks(this.db);
  }

  get results(): Results {
    return new Results(this.db);
  }

  get resets(): Resets {
    return new Resets(this.db);
  }

  get connections(): Secrets {
    return new Secrets(this.db, "connections", this.cipher, () => this.checkSharedKey());
  }

  get variables(): Secrets {
    return new Secrets(this.db, "variables", this.cipher, () => this.checkSharedKey());
  }

  /** Throws if there are secrets that this process's key does not open. */
  async checkKey(): Promise<void> {
    await this.connections.openAny();
    await this.variables.openAny();
  }

  get dags(): Dags {
    return new Dags(this.db);
  }

  get assets(): Assets {
    return new Assets(this.db);
  }

  get messages(): Messages {
    return new Messages(this.db);
  }

  get notes(): Notes {
    return new Notes(this.db);
  }

  get history(): History {
    return new History(this.db);
  }

  get failures(): Failures {
    return new Failures(this.db);
  }

  get instances(): Instances {
    return new Instances(this.db);
  }

  get tokens(): Tokens {
    return new Tokens(this.db);
  }

  get audit(): Audit {
    return new Audit(this.db);
  }

  get pruning(): Pruning {
    return new Pruning(this.db);
  }

  /** No part of any transaction. */
  get files(): RunFiles {
    return this.backend.files;
  }

  get bell(): Bell {
    return this.backend.bell;
  }

  get location(): string {
    return this.backend.location;
  }

  get isShared(): boolean {
    return this.backend.isShared;
  }

  watchReach(listener: (fault: Error | undefined) => void): () => void {
    return this.backend.watchReach(listener);
  }

  isPassingFault(error: unknown): boolean {
    return this.backend.isPassingFault(error);
  }

  snapshot(file: string): Promise<void> {
    return this.backend.snapshot(file);
  }

  tryLock(name: string): Promise<Lock | undefined> {
    return this.backend.tryLock(name);
  }

  isHeld(name: string): Promise<boolean> {
    return this.backend.isHeld(name);
  }

  close(): Promise<void> {
    return this.backend.close();
  }

  /** A machine with the wrong key must not store what the others cannot read. */
  private async checkSharedKey(): Promise<void> {
    if (this.isShared) await this.checkKey();
  }
}
