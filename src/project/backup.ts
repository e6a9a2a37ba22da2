import { existsSync, readdirSync } from "node:fs";
import { chmod, cp, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../model/user-error.js";
import { databaseFile } from "../store/sqlite.js";
import type { Store } from "../store/store.js";

/** The live database, and what only matters to processes that are running now. */
const NOT_COPIED = /^(dagfleet\.db.*|locks|bell|bundles|cache)$/;

/** The copy appears under its name only once it is whole. */
export async function backUp(store: Store, home: string, folder: string): Promise<void> {
  if (existsSync(folder) && readdirSync(folder).length > 0) throw new UserError(`${folder} is not empty`);
  if (!path.relative(home, folder).startsWith(".."))
    throw new UserError(`${folder} is inside the state folder`);
  await mkdir(path.dirname(folder), { recursive: true });
  const partial = await mkdtemp(`${folder}.partial-`);
  try {
    // The database comes first: every file that it refers to was written before it did.
    await store.snapshot(databaseFile(partial));
    await chmod(databaseFile(partial), 0o600);
    for (const name of readdirSync(home).filter((each) => !NOT_COPIED.test(each))) {
      await cp(path.join(home, name), path.join(partial, name), { recursive: true });
    }
    await rename(partial, folder);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
