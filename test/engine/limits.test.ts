import { expect, test } from "vitest";
import { dag, expandOver, range, task } from "../support/model-dags.js";
import { ok, ScriptedEngine } from "../support/scripted-engine.js";

const wide = (id, count, settings = {}, more = {}) =>
  dag(id, [task("t", [], { ...expandOver(range(count)), ...settings })], more);

test("max_active_runs holds runs back, and the oldest date goes first", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const single = dag("d", [task("t")], { maxActiveRuns: 1 });
  const ids = [];
  for (const logicalDate of [5, 9, 7]) ids.push(await rig.start(single, { logicalDate }));
  expect(rig.running).toHaveLength(1);
  await rig.play();
  expect(rig.history.map(({ runId }) => runId)).toEqual([ids[0], ids[2], ids[1]]);
});

test("max_active_tis_per_dag spans runs, and max_active_tis_per_dagrun does not", async () => {
  for (const [setting, expected] of [
    ["maxActivePerDag", 3],
    ["maxActivePerRun", 6],
  ]) {
    const rig = await ScriptedEngine.forThisTest();
    for (const _ of range(2)) await rig.start(wide("d", 10, { [setting]: 3 }));
    expect(rig.running).toHaveLength(expected);
  }
});

test.each([
  ["the machine", { parallelism: 2 }, {}],
  ["a pool", { pools: { db: 2 } }, { pool: "db" }],
])("a big run cannot starve a small one of %s", async (_, settings, taskSettings) => {
  const rig = await ScriptedEngine.forThisTest(settings);
  await rig.start(wide("big", 1000, taskSettings));
  const small = await rig.start(wide("small", 3, taskSettings));
  for (const _ of range(12)) await rig.finish(rig.names[0]);
  expect((await rig.read(small)).state).toBe("success");
});

test("higher priority takes a pool's next slot, whichever run it is in", async () => {
  const rig = await ScriptedEngine.forThisTest({ pools: { db: 1 } });
  await rig.start(wide("low", 3, { pool: "db" }));
  await rig.start(wide("high", 2, { pool: "db", priority: 5 }));
  await rig.play();
  expect(rig.history.map(({ dagId }) => dagId)).toEqual(["low", "high", "high", "low", "low"]);
});

test("a task inherits the priority of what waits for it", async () => {
  const rig = await ScriptedEngine.forThisTest({ parallelism: 1 });
  await rig.start(
    dag("d", [
      task("plain", [], { priority: 3 }),
      task("feeder"),
      task("urgent", ["feeder"], { priority: 9 }),
    ]),
  );
  await rig.play();
  expect(rig.history.map(({ name }) => name)).toEqual(["feeder", "urgent", "plain"]);
});

test("a task that needs many slots is not overtaken for ever", async () => {
  const rig = await ScriptedEngine.forThisTest({ pools: { db: 3 } });
  await rig.start(wide("light", 100, { pool: "db" }));
  await rig.start(dag("heavy", [task("all", [], { pool: "db", poolSlots: 3 })]));
  for (const _ of range(4)) await rig.finish(rig.names[0]);
  expect(rig.names).toEqual(["all"]);
});

test("a task that could never start fails with the reason", async () => {
  const rig = await ScriptedEngine.forThisTest({ pools: { warehouse: 1 } });
  const id = await rig.start(
    dag("d", [task("a", [], { pool: "warehuose" }), task("b", [], { pool: "warehouse", poolSlots: 2 })]),
  );
  const { tasks } = await rig.read(id);
  expect(tasks.a.error).toContain('Did you mean "warehouse"?');
  expect(tasks.b.error).toContain("needs 2 slots");
});

test("a rate limit is shared by DAGs, and used in full", async () => {
  const rig = await ScriptedEngine.forThisTest({ rateLimits: { api: "5/s" } });
  for (const id of ["a", "b", "c"]) await rig.start(wide(id, 10, { rateLimit: "api" }));
  await rig.play();
  const times = rig.history.map(({ at }) => at);
  expect(times).toHaveLength(30);
  for (const index of range(25)) expect(times[index + 5] - times[index]).toBeGreaterThan(1000);
  expect(times.at(-1) - times[0]).toBeLessThan(5100);
});

test("a long task stops counting against a rate limit soon after it starts", async () => {
  const rig = await ScriptedEngine.forThisTest();
  await rig.start(wide("d", 3, { rateLimit: "1/s" }));
  await rig.wait(60_000);
  expect(rig.running).toHaveLength(1);
  rig.listener.started(rig.running[0].token);
  await rig.settle();
  await rig.wait(2001);
  expect(rig.running).toHaveLength(2);
});

test("slow down pauses all on the limit, costs no try, and leaves others alone", async () => {
  const rig = await ScriptedEngine.forThisTest({ rateLimits: { api: "100/s" } });
  const id = await rig.start(dag("a", [task("t", [], { rateLimit: "api" })]));
  await rig.finish("t", { kind: "postponed", why: "slow_down", seconds: 30 });
  await rig.start(dag("b", [task("limited", [], { rateLimit: "api" }), task("free")]));
  await rig.wait(29_999);
  expect(rig.names).toEqual(["free"]);
  await rig.wait(1);
  expect(rig.names.toSorted()).toEqual(["free", "limited", "t"]);
  await rig.play(() => ok());
  expect((await rig.read(id)).tasks.t).toMatchObject({ state: "success", tries: 1 });
});
