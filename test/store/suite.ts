import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { newTaskRecord, noChanges } from "../../src/model/records.js";
import { openStore } from "../../src/project/open-store.js";

const inChild = (place, code) =>
  promisify(execFile)(process.execPath, [
    "--input-type=module",
    "-e",
    `import { openStore } from "./dist/project/open-store.js";
     const store = await openStore(JSON.parse(process.argv[1]));
     ${code}`,
    JSON.stringify(place),
  ]);

async function open(place) {
  const store = await openStore(place);
  onTestFinished(() => store.close());
  return store;
}

const write = (store, run, tasks, more = {}) =>
  store.write([[run, { ...noChanges(), tasks: new Set(tasks), ...more }]]);

async function recordsOf(store, run, taskId) {
  const read = [];
  for await (const page of store.tasks.pages(run, taskId)) read.push(...page);
  return read;
}

/** What every database must do. `newPlace` gives the `{home, db}` of an empty one. */
export function storeSuite(newPlace) {
  test("records come back whole, in batches of any size", async () => {
    const store = await open(await newPlace());
    for (const [run, count] of [1, 64, 65, 4001].entries()) {
      const tasks = Array.from({ length: count }, (_, index) => ({
        ...newTaskRecord("t'; --", index, -1, `k\u0000"${index}`, index),
        startedAt: 1_773_532_800_000,
        outputs: { return_value: [{ $: "int", v: "9007199254740993" }, "\ud800"] },
      }));
      await write(store, run, tasks);
      expect(await recordsOf(store, run, "t'; --")).toEqual(tasks);
    }
  });

  test("any text is kept and can be looked for, and any number is taken", async () => {
    const store = await open(await newPlace());
    const keys = ["a\0b", "a\uffff0000b", "\\u0000", "{NULL}", "😀", "A\0B"];
    const tasks = keys.map((key, index) => ({ ...newTaskRecord("t", index, -1, key, index), error: key }));
    const odd = [0.5, 1e300].map((notBefore, index) => ({
      ...newTaskRecord("odd", index, -1, null, index),
      notBefore,
      error: "half \ud83d",
    }));
    await write(store, 1, [...tasks, ...odd]);
    for (const task of tasks) expect(await store.tasks.matching(1, "t", { key: task.key })).toEqual([task]);
    const [soon, never] = await recordsOf(store, 1, "odd");
    expect([Math.ceil(soon.notBefore), soon.error.slice(0, 5)]).toEqual([1, "half "]);
    expect(never.notBefore).toBeGreaterThanOrEqual(Number.MAX_SAFE_INTEGER);
    expect(await store.tasks.matching(1, "t", { mapIndex: 2 ** 40 })).toEqual([]);
    expect(await store.runs.find("no\0such")).toBeUndefined();
  });

  test("of two records for one instance the later counts, and dropped ones go", async () => {
    const store = await open(await newPlace());
    const item = (index, state) => ({ ...newTaskRecord("t", index, -1, null, index), state });
    const many = Array.from({ length: 450 }, (_, index) => item(index + 1, "pending"));
    await write(store, 1, [item(0, "running"), ...many, item(0, "failed")]);
    await write(store, 1, [], { droppedTasks: many.slice(1) });
    expect(await store.tasks.countByState(1)).toEqual([
      { id: "t", state: "failed", count: 1 },
      { id: "t", state: "pending", count: 1 },
    ]);
  });

  test("text sorts by its bytes", async () => {
    const store = await open(await newPlace());
    for (const name of ["b", "_c", "a", "Z", "é"])
      await store.tokens.add({ name, role: "viewer", createdAt: 1 }, { token: name, cookie: name });
    expect((await store.tokens.list()).map(({ name }) => name)).toEqual(["Z", "_c", "a", "b", "é"]);
  });

  test("a transaction that throws leaves nothing", async () => {
    const store = await open(await newPlace());
    const work = async ({ variables }) => {
      await variables.set("a", "1");
      throw new Error("no");
    };
    await expect(store.transaction(work)).rejects.toThrow("no");
    expect(await store.variables.get("a")).toBeUndefined();
  });

  test("processes that create the database at the same moment all succeed, and lose no update", async () => {
    const place = await newPlace();
    const count = `for (let n = 0; n < 10; n++)
      await store.transaction(async ({ notes }) => notes.set("assetCursor", ((await notes.get("assetCursor")) ?? 0) + 1));`;
    await Promise.all(
      [0, 1, 2, 3].map((n) => inChild(place, `await store.variables.set("v${n}", "${n}"); ${count}`)),
    );
    const { variables, notes } = await open(place);
    expect(await Promise.all([0, 1, 2, 3].map((n) => variables.get(`v${n}`)))).toEqual(["0", "1", "2", "3"]);
    expect(await notes.get("assetCursor")).toBe(40);
  });

  test("a database from a newer release is refused", async () => {
    const place = await newPlace();
    const store = await open(place);
    await store.db.updateTable("schema_version").set({ version: 999 }).execute();
    await expect(openStore(place)).rejects.toThrow(/newer dagfleet/);
  });

  test("a lock keeps other processes out, and is free once its holder dies", async () => {
    const place = await newPlace();
    const store = await open(place);
    const tryInChild = async () =>
      (await inChild(place, `console.log(!!(await store.tryLock("x")))`)).stdout.trim();
    const lock = await store.tryLock("x");
    expect(await store.tryLock("x")).toBeUndefined();
    expect([await tryInChild(), await store.isHeld("x")]).toEqual(["false", true]);
    await lock.release();
    expect(await tryInChild()).toBe("true");
    await expect.poll(() => store.isHeld("x"), { timeout: 30_000 }).toBe(false);
    await (await store.tryLock("x")).release();
  });

  test("the bell is heard by another user of the database", async () => {
    const place = await newPlace();
    const [one, other] = [await open(place), await open(place)];
    let heard = 0;
    onTestFinished(await one.bell.listen(() => heard++));
    await other.bell.ring();
    await expect.poll(() => heard, { timeout: 30_000 }).toBeGreaterThan(0);
  });
}
