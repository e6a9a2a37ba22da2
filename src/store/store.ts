import { Assets } from "./assets.js";
import { Audit } from "./audit.js";
import type { Backend, Bell, Lock } from "./backend.js";
import { type ChangesByRun, ChangeWriter } from "./changes.js";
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
    private readonly writer: ChangeWriter,
    readonly cipher: Cipher,
  ) {}

  static async open(backend: Backend): Promise<Store> {
    try {
      await migrate(backend);
    } catch (error) {
      await backend.db.destroy();
      throw error;
    }
    return new Store(backend, backend.db, new ChangeWriter(), new Cipher(backend.keyFile));
  }

  /** Resolves once all of `work` is on disk. If it throws, none of it is. Use only the store that it is given. */
  transaction<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    // Within a transaction, it is simply a part of that one.
    if (this.db.isTransaction) return work(this);
    return this.db.transaction().execute((db) => work(new Store(this.backend, db, this.writer, this.cipher)));
  }

  write(changes: ChangesByRun): Promise<void> {
    return this.writer.write(this.db, changes);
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
    return new Secrets(this.db, "connections", this.cipher);
  }

  get variables(): Secrets {
    return new Secrets(this.db, "variables", this.cipher);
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
    return this.db.destroy();
  }
}
