import { existsSync } from "node:fs";
import { isDriven } from "../engine/stored-runs.js";
import { UserError } from "../model/user-error.js";
import { type Copied, copyToPostgres } from "../store/postgres/copy.js";
import { postgresBackend } from "../store/postgres/index.js";
import { databaseFile, sqliteBackend } from "../store/sqlite.js";
import { Store } from "../store/store.js";

/** Copies the history in `home` to the PostgreSQL database at `url`, and leaves the original as it is. */
export async function copyHistory(home: string, url: string): Promise<Copied> {
  if (!existsSync(databaseFile(home))) throw new UserError(`there is no database in ${home} to copy`);
  const source = sqliteBackend(home);
  const store = await Store.open(source);
  const noServer = await store.tryLock("scheduler");
  try {
    if (!noServer)
      throw new UserError(
        `a server is using ${home}. Stop it first, or its later work would be left behind.`,
      );
    for (const run of await store.runs.unfinished()) {
      if (await isDriven(store, run))
        throw new UserError(`run ${run.id} is still under way. Let it end first.`);
    }
    await store.checkKey();
    const target = await postgresBackend(url, home);
    await Store.open(target);
    return await copyToPostgres(source, home, target).finally(() => target.close());
  } finally {
    await noServer?.release();
    await store.close();
  }
}
