import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { databaseFile, sqliteBackend } from "../../src/store/sqlite.js";
import { Store } from "../../src/store/store.js";
import { storeSuite } from "./suite.js";

function newHome() {
  const folder = mkdtempSync(path.join(tmpdir(), "dagfleet-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return path.join(folder, "home");
}

async function open(backend = sqliteBackend(newHome())) {
  const store = await Store.open(backend);
  onTestFinished(() => store.close());
  return store;
}

storeSuite(async () => ({ home: newHome() }));

test("commits are synced through a write-ahead log, in files private to their owner", async () => {
  const home = newHome();
  const backend = sqliteBackend(home);
  await open(backend);
  expect((await sql`pragma journal_mode`.execute(backend.db)).rows).toEqual([{ journal_mode: "wal" }]);
  expect((await sql`pragma synchronous`.execute(backend.db)).rows).toEqual([{ synchronous: 2 }]);
  for (const file of [home, databaseFile(home), `${databaseFile(home)}-wal`])
    expect(statSync(file).mode & 0o077).toBe(0);
});
