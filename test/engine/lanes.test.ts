import { expect, test } from "vitest";
import { FAILURES } from "../../src/engine/clearing.js";
import { dag, lanes, output, range, task } from "../support/model-dags.js";
import { failed, ok, ScriptedEngine, skipped } from "../support/scripted-engine.js";

const stages = (count, more = {}) =>
  range(count).map((i) => task(`s${i + 1}`, i ? [`s${i}`] : [], { inLanes: "g", ...more }));
const report = task("report", ["g"], { triggerRule: "all_done" });
const fromSource = (count, more = {}) =>
  dag("d", [task("source"), lanes("g", ["source"], output("source"), more), ...stages(count), report]);
const echoRow = ({ rows }) => ok(rows?.row);

test("with one lane held in stage 1, the others reach stage 7", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [lanes("g", [], range(50), { maxActive: 4 }), ...stages(7), report]));
  await rig.play(({ name }) => (name === "s1[0]" ? undefined : ok()));
  const { states } = await rig.read(id);
  expect(range(50).map((lane) => states[`s7[${lane}]`])).toEqual(["pending", ...Array(49).fill("success")]);
  expect(rig.names).toEqual(["s1[0]"]);
});

test("lanes that have started finish before new ones begin", async () => {
  const rig = await ScriptedEngine.forThisTest();
  await rig.start(dag("d", [lanes("g", [], ["a", "b"], { maxActive: 1 }), ...stages(2)]));
  await rig.play();
  expect(rig.history.map(({ name }) => name)).toEqual(["s1[a]", "s2[a]", "s1[b]", "s2[b]"]);
});

test("a lane that waits for a retry frees its slot, and gets the next one before a new lane", async () => {
  const rig = await ScriptedEngine.forThisTest();
  await rig.start(
    dag("d", [
      lanes("g", [], ["a", "b", "c"], { maxActive: 1 }),
      ...stages(1, { retries: 1, retryDelaySeconds: 60 }),
    ]),
  );
  await rig.finish("s1[a]", failed());
  await rig.wait(60_000);
  expect(rig.names).toEqual(["s1[b]"]);
  await rig.finish("s1[b]");
  expect(rig.names).toEqual(["s1[a]"]);
});

test("from outside, results keep row order and None, and the group tells of every lane", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag("d", [lanes("g", [], ["a", "bad", "none", "skip", "e"]), ...stages(2), report]),
  );
  const special = { "s1[bad]": failed("no data"), "s2[none]": ok(), "s1[skip]": skipped };
  await rig.play((attempt) =>
    attempt.name === "report" ? undefined : (special[attempt.name] ?? echoRow(attempt)),
  );
  expect(await rig.pull(rig.running[0], "s2")).toEqual(["a", null, "e"]);
  expect(await rig.ask(rig.running[0], "lanes", { group: "g" })).toEqual([
    { key: "a", row: "a", state: "success", task: null, error: null },
    { key: "bad", row: "bad", state: "failed", task: "s1", error: "no data" },
    { key: "none", row: "none", state: "success", task: null, error: null },
    { key: "skip", row: "skip", state: "skipped", task: "s1", error: null },
    { key: "e", row: "e", state: "success", task: null, error: null },
  ]);
  await rig.finish("report");
  expect(await rig.read(id)).toMatchObject({ state: "failed", tasks: { "s2[e]": { mapIndex: 4 } } });
});

test.each([
  [{ count: 1 }, "failed"],
  [{ count: 2 }, "success"],
  [{ percent: 19 }, "failed"],
  [{ percent: 20 }, "success"],
])("2 failed lanes of 10 with a tolerance of %o give %s", async (tolerateFailures, state) => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [lanes("g", [], range(10), { tolerateFailures }), ...stages(1)]));
  await rig.play(({ mapIndex }) => (mapIndex < 2 ? failed() : ok()));
  expect((await rig.read(id)).state).toBe(state);
});

test("no rows are fine, and a failed source fails the run, even behind a report", async () => {
  for (const [outcome, state, s1] of [
    [ok([]), "success", "skipped"],
    [failed(), "failed", "upstream_failed"],
  ]) {
    const rig = await ScriptedEngine.forThisTest();
    const id = await rig.start(fromSource(1));
    await rig.finish("source", outcome);
    await rig.play();
    expect(await rig.read(id)).toMatchObject({ state, states: { s1, report: "success" } });
  }
});

test("a row that breaks its column's type fails only its lane; a repeated key fails the group", async () => {
  const rules = { key: "id", columns: [{ name: "n", type: "integer", required: true }] };
  const rig = await ScriptedEngine.forThisTest();
  const typed = await rig.start(fromSource(1, rules));
  await rig.finish(
    "source",
    ok([
      { id: "a", n: "1" },
      { id: "b", n: "many" },
    ]),
  );
  expect(rig.running).toMatchObject([{ key: "a", rows: { row: { id: "a", n: 1 } } }]);
  await rig.play();
  const { report, states } = await rig.read(typed);
  expect(states["s1[b]"]).toBe("upstream_failed");
  expect((await report.failures(9))[0]).toMatchObject({
    where: ["b"],
    error: expect.stringContaining("many"),
  });

  const repeated = await rig.start(fromSource(1, rules));
  await rig.play(() =>
    ok([
      { id: "a", n: 1 },
      { id: "a", n: 2 },
    ]),
  );
  const [{ error }] = await (await rig.read(repeated)).report.failures(9);
  expect(error).toContain('rows 1 and 2 have the same key, "a"');
});

test("a task can skip the rest of its lane, lenient rules and all", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag("d", [lanes("g", [], ["a", "b"]), ...stages(3, { triggerRule: "all_done" })]),
  );
  await rig.play(({ name }) =>
    name === "s1[a]" ? { kind: "skipped", reason: "delisted", wholeLane: true } : ok(),
  );
  const { states, serial } = await rig.read(id);
  expect(states).toMatchObject({ "s2[a]": "skipped", "s3[a]": "skipped", "s3[b]": "success" });
  expect((await rig.store.tasks.lanesOf(serial, "g", -1))[0]).toMatchObject({
    state: "skipped",
    task: "s1",
    error: "delisted",
  });
});

test("each lane can have its own settings", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const laneSettings = { retries: "${{ row }}" };
  const id = await rig.start(dag("d", [lanes("g", [], [0, 2, "x"]), ...stages(1, { laneSettings })]));
  await rig.play(() => failed());
  expect((await rig.read(id)).tasks).toMatchObject({
    "s1[0]": { tries: 1 },
    "s1[2]": { tries: 3 },
    "s1[x]": { tries: 0, error: expect.stringContaining("retries must be a whole number") },
  });
});

test("after 3 of 6,000 lanes fail, a retry runs only those 3 and the report", async () => {
  const rig = await ScriptedEngine.forThisTest({ parallelism: 500 });
  const id = await rig.start({ ...fromSource(2, { maxActive: 500 }), maxActiveTasks: 500 });
  await rig.finish("source", ok(range(6000)));
  await rig.play((attempt) =>
    attempt.taskId === "s2" && attempt.mapIndex % 2000 === 7 ? failed() : echoRow(attempt),
  );
  rig.history = [];
  await rig.clear(id, FAILURES);
  await rig.play((attempt) => (attempt.name === "report" ? undefined : echoRow(attempt)));
  expect(rig.history.map(({ name }) => name)).toEqual(["s2[7]", "s2[2007]", "s2[4007]", "report"]);
  expect(await rig.pull(rig.running[0], "s2")).toEqual(range(6000));
  await rig.finish("report");
  expect((await rig.store.runs.find(id)).state).toBe("success");
});

test.each([
  [{ keys: ["b"] }, ["s1[b]", "s2[b]"]],
  [{ keys: ["b"], tasks: ["s1"] }, ["s1[b]"]],
  [{ keys: ["b"], tasks: ["s1"], downstream: true }, ["s1[b]", "s2[b]", "report"]],
  [{ tasks: ["s2"] }, ["s2[a]", "s2[b]"]],
  [{ tasks: ["s2"], mapIndexes: [0] }, ["s2[a]"]],
])("clearing %o runs %o again", async (selection, again) => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(fromSource(2));
  await rig.play(() => ok(["a", "b"]));
  rig.history = [];
  await rig.clear(id, selection);
  await rig.play();
  expect(rig.history.map(({ name }) => name)).toEqual(again);
  expect((await rig.read(id)).state).toBe("success");
});

test.each([
  [true, ["source", "s1[new]", "s1[c]", "s1[a]", "report"]],
  [false, ["source", "s1[new]"]],
])("when a source runs again (downstream: %s), lanes are matched by key", async (downstream, again) => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(fromSource(1));
  await rig.play((attempt) => (attempt.name === "source" ? ok(["a", "b", "c"]) : echoRow(attempt)));
  rig.history = [];
  await rig.clear(id, { tasks: ["source"], downstream });
  await rig.play((attempt) => (attempt.name === "source" ? ok(["new", "c", "a"]) : echoRow(attempt)));
  expect(rig.history.map(({ name }) => name)).toEqual(again);
  expect((await rig.read(id)).tasks).toMatchObject({
    "s1[a]": { mapIndex: 0 },
    "s1[b]": { mapIndex: 1, state: "removed" },
    "s1[c]": { mapIndex: 2 },
    "s1[new]": { mapIndex: 3 },
  });
  await rig.clear(id, { tasks: ["report"] });
  expect(await rig.pull(rig.running[0], "s1")).toEqual(["new", "c", "a"]);
});

test("nested lanes see both rows, and each outer lane reduces only its own", async () => {
  const rig = await ScriptedEngine.forThisTest();
  await rig.start(
    dag("d", [
      lanes("g", [], ["x", "y"], { as: "client" }),
      task("list", [], { inLanes: "g" }),
      lanes("inner", ["list"], output("list"), { inLanes: "g" }),
      task("load", [], { inLanes: "inner" }),
      task("sum", ["inner"], { inLanes: "g" }),
      report,
    ]),
  );
  await rig.finish("list[y]", ok([3]));
  await rig.finish("list[x]", ok([1, 2]));
  expect(rig.names).toEqual(["load[y/3]", "load[x/1]", "load[x/2]"]);
  await rig.play(({ taskId, rows }) => (taskId === "load" ? ok(`${rows.client}${rows.row}`) : undefined));
  const sums = Object.fromEntries(
    await Promise.all(rig.running.map(async (sum) => [sum.key, await rig.pull(sum, "load")])),
  );
  expect(sums).toEqual({ x: ["x1", "x2"], y: ["y3"] });
  await rig.play(({ name }) => (name === "report" ? undefined : ok()));
  expect(await rig.pull(rig.running[0], "load")).toEqual(["x1", "x2", "y3"]);
});

test("failures are grouped by error, even when each names its own key", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [lanes("g", [], ["A", "NA", "ON", "X"]), ...stages(1)]));
  await rig.play(({ key }) => failed(key === "X" ? "timed out" : `API has no data for ${key}`));
  expect((await (await rig.read(id)).report.failures(9)).slice(0, 2)).toMatchObject([
    { error: "API has no data for <key>", count: 3, where: ["A", "NA", "ON"] },
    { error: "timed out", where: ["X"] },
  ]);
});

test("a key that equals an exit code or a line number does not split its group", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [lanes("g", [], ["1", "2", "3"]), ...stages(1)]));
  await rig.play(({ key }) => failed(`client ${key}: it exited with code 1 (load.py:3)`));
  expect((await (await rig.read(id)).report.failures(9))[0]).toMatchObject({
    error: "client <key>: it exited with code 1 (load.py:3)",
    count: 3,
  });
});

test("after a crash, the lanes that were cut off go before new ones", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [lanes("g", [], range(5), { maxActive: 2 }), ...stages(2)]));
  await rig.finish("s1[1]");
  await rig.crash();
  await rig.clear(id, FAILURES);
  expect(rig.names.toSorted()).toEqual(["s1[0]", "s2[1]"]);
});
