import { existsSync, readdirSync, statSync } from "node:fs";
import { chmod, copyFile, mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../model/user-error.js";
import { databaseFile } from "../store/sqlite.js";
import type { Store } from "../store/store.js";

/** The live database, and what only matters to processes that are running now. */
const NOT_COPIED = /^(dagfleet\.db.*|locks|bell|bundles|cache)$/;

/** The copy appears under its name only once it is whole. */
export async function backUp(store: Store, home: string, folder: string): Promise<void> {
  if (store.isShared)
    throw new UserError(`back up ${store.location} with pg_dump. Its dump holds the logs and outputs too.`);
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0))
    throw new UserError(`${folder} is not an empty folder`);
  if (!path.relative(home, folder).startsWith(".."))
    throw new UserError(`${folder} is inside the state folder`);
  await mkdir(path.dirname(folder), { recursive: true });
  const partial = await mkdtemp(`${folder}.partial-`);
  try {
    // The database comes first: every file that it refers to was written before it did.
    await store.snapshot(databaseFile(partial));
    await chmod(databaseFile(partial), 0o600);
    for (const name of readdirSync(home).filter((each) => !NOT_COPIED.test(each))) {
      await copyWhatStays(path.join(home, name), path.join(partial, name));
    }
    await rename(partial, folder);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

/** A server may prune runs meanwhile, at which `cp` would give up. Links are followed, so the copy stands alone. */
async function copyWhatStays(from: string, to: string): Promise<void> {
  try {
    const found = await stat(from);
    if (found.isFile()) await copyFile(from, to);
    if (!found.isDirectory()) return;
    await mkdir(to, { mode: 0o700 });
    for (const name of await readdir(from)) await copyWhatStays(path.join(from, name), path.join(to, name));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT" || existsSync(from)) throw error;
  }
}
