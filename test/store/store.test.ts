import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { newTaskRecord, noChanges } from "../../src/model/records.js";
import { databaseFile, sqliteBackend } from "../../src/store/sqlite.js";
import { Store } from "../../src/store/store.js";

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

const inChild = (home, code) =>
  promisify(execFile)(process.execPath, [
    "--input-type=module",
    "-e",
    `import { sqliteBackend } from "./dist/store/sqlite.js";
     import { Store } from "./dist/store/store.js";
     const store = await Store.open(sqliteBackend(process.argv[1]));
     ${code}`,
    home,
  ]);

test("commits are synced through a write-ahead log, in files private to their owner", async () => {
  const home = newHome();
  const backend = sqliteBackend(home);
  await open(backend);
  expect((await sql`pragma journal_mode`.execute(backend.db)).rows).toEqual([{ journal_mode: "wal" }]);
  expect((await sql`pragma synchronous`.execute(backend.db)).rows).toEqual([{ synchronous: 2 }]);
  for (const file of [home, databaseFile(home), `${databaseFile(home)}-wal`])
    expect(statSync(file).mode & 0o077).toBe(0);
});

test("records come back whole, in batches of any size", async () => {
  const store = await open();
  for (const [run, count] of [1, 64, 65, 2001].entries()) {
    const tasks = Array.from({ length: count }, (_, index) => ({
      ...newTaskRecord("t'; --", index, -1, `k\u0000"${index}`, index),
      outputs: { return_value: [{ $: "int", v: "9007199254740993" }, "\ud800"] },
    }));
    await store.write([[run, { ...noChanges(), tasks: new Set(tasks) }]]);
    const read = [];
    for await (const page of store.tasks.pages(run, "t'; --")) read.push(...page);
    expect(read).toEqual(tasks);
  }
});

test("a transaction that throws leaves nothing", async () => {
  const store = await open();
  const work = async ({ variables }) => {
    await variables.set("a", "1");
    throw new Error("no");
  };
  await expect(store.transaction(work)).rejects.toThrow("no");
  expect(await store.variables.get("a")).toBeUndefined();
});

test("a database from a newer release is refused", async () => {
  const home = newHome();
  const backend = sqliteBackend(home);
  await open(backend);
  await backend.db.updateTable("schema_version").set({ version: 999 }).execute();
  await expect(Store.open(sqliteBackend(home))).rejects.toThrow(/newer dagfleet/);
});

test("processes that create the database at the same moment all succeed", async () => {
  const home = newHome();
  await Promise.all([0, 1, 2, 3].map((n) => inChild(home, `await store.variables.set("v${n}", "${n}")`)));
  const { variables } = await open(sqliteBackend(home));
  expect(await Promise.all([0, 1, 2, 3].map((n) => variables.get(`v${n}`)))).toEqual(["0", "1", "2", "3"]);
});

test("a lock keeps other processes out, and is free once its holder dies", async () => {
  const home = newHome();
  const store = await open(sqliteBackend(home));
  const tryInChild = async () =>
    (await inChild(home, `console.log(!!(await store.tryLock("x")))`)).stdout.trim();
  const lock = await store.tryLock("x");
  expect(await store.tryLock("x")).toBeUndefined();
  expect(await tryInChild()).toBe("false");
  await lock.release();
  expect(await tryInChild()).toBe("true");
  await (await store.tryLock("x")).release();
});
