import { existsSync } from "node:fs";
import type { RunRecord } from "../model/records.js";
import { UserError } from "../model/user-error.js";
import type { Backend } from "../store/backend.js";
import { databaseFile, sqliteBackend } from "../store/sqlite.js";
import { Store } from "../store/store.js";
import type { Settings } from "./settings.js";

async function openBackend({ db, home }: Pick<Settings, "db" | "home">): Promise<Backend> {
  if (db === undefined) return sqliteBackend(home);
  return (await import("../store/postgres/index.js")).postgresBackend(db, home);
}

export async function openStore(settings: Pick<Settings, "db" | "home">): Promise<Store> {
  return Store.open(await openBackend(settings));
}

export async function withStore<Result>(
  settings: Settings,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = await openStore(settings);
  return work(store).finally(() => store.close());
}

/** For commands that only read: a mistyped `--home` must not leave an empty store behind. */
export async function withHistory<Result>(
  settings: Settings,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  if (settings.db === undefined && !existsSync(databaseFile(settings.home))) {
    throw new UserError(`nothing has run yet: there is no database in ${settings.home}`);
  }
  return withStore(settings, work);
}

/** A run by its id, or the newest run of the DAG with that id, or with neither the newest of all. */
export async function namedRun(store: Store, name: string | undefined): Promise<RunRecord> {
  const run =
    (name === undefined ? undefined : await store.runs.find(name)) ?? (await store.runs.latest(name));
  if (run) return run;
  throw new UserError(
    name === undefined ? "nothing has run yet" : `"${name}" is neither a run nor a DAG that has run`,
  );
}
