import type { Backend, Lock } from "./backend.js";
import { type ChangesByRun, ChangeWriter } from "./changes.js";
import { migrate } from "./migrations/index.js";
import { Resets } from "./resets.js";
import { Results } from "./results.js";
import { Runs } from "./runs.js";
import type { Db } from "./tables.js";
import { Tasks } from "./tasks.js";
import { Variables } from "./variables.js";

/** All that dagfleet keeps, as operations named for what they do. No SQL is written outside this folder. */
export class Store {
  readonly runs: Runs;
  readonly tasks: Tasks;
  readonly results: Results;
  readonly resets: Resets;
  readonly variables: Variables;

  private constructor(
    private readonly backend: Backend,
    private readonly db: Db,
    private readonly writer: ChangeWriter,
  ) {
    this.runs = new Runs(db);
    this.tasks = new Tasks(db);
    this.results = new Results(db);
    this.resets = new Resets(db);
    this.variables = new Variables(db);
  }

  static async open(backend: Backend): Promise<Store> {
    try {
      await migrate(backend);
    } catch (error) {
      await backend.db.destroy();
      throw error;
    }
    return new Store(backend, backend.db, new ChangeWriter());
  }

  /** Resolves once all of `work` is on disk. If it throws, none of it is. Use only the store that it is given. */
  transaction<Result>(work: (store: Store) => Promise<Result>): Promise<Result> {
    return this.db.transaction().execute((db) => work(new Store(this.backend, db, this.writer)));
  }

  write(changes: ChangesByRun): Promise<void> {
    return this.writer.write(this.db, changes);
  }

  tryLock(name: string): Promise<Lock | undefined> {
    return this.backend.tryLock(name);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
