import { expect, test } from "vitest";
import { FAILURES } from "../../src/engine/clearing.js";
import { dag, lanes, task } from "../support/model-dags.js";
import { failed, ok, ScriptedEngine } from "../support/scripted-engine.js";

const daily = (more = {}, settings = { dependsOnPast: true }) =>
  dag("d", [task("a", [], settings), task("b", ["a"])], more);
const startDays = async (rig, definition) => [
  await rig.start(definition, { logicalDate: 1 }),
  await rig.start(definition, { logicalDate: 2 }),
];

test("a task waits for itself in the run before, and with wait_for_downstream for what follows it there", async () => {
  for (const [settings, afterFirst] of [
    [{ dependsOnPast: true }, ["b", "a"]],
    [{ waitForDownstream: true }, ["b"]],
  ]) {
    const rig = await ScriptedEngine.forThisTest();
    const [, second] = await startDays(rig, daily({}, settings));
    expect(rig.names).toEqual(["a"]);
    await rig.finish("a");
    expect(rig.names).toEqual(afterFirst);
    await rig.play();
    expect((await rig.read(second)).state).toBe("success");
  }
});

test("a server holds the run until the past is mended, and lets the earlier run past max_active_runs", async () => {
  const rig = await ScriptedEngine.forThisTest({ serve: true });
  const [first, second] = await startDays(rig, daily({ maxActiveRuns: 1 }));
  await rig.finish("a", failed());
  expect(await rig.read(second)).toMatchObject({ state: "running", states: { a: "pending" } });
  await rig.clear(first, FAILURES);
  await rig.play();
  expect(rig.history.map(({ runId }) => runId)).toEqual([first, first, first, second, second]);
});

test("with no server to wait in, the task fails and says why", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const [first, second] = await startDays(rig, daily());
  await rig.finish("a", failed());
  expect((await rig.read(second)).tasks.a).toMatchObject({
    state: "failed",
    error: expect.stringContaining(first),
  });
});

test("a lane depends only on the lane with its key", async () => {
  const rig = await ScriptedEngine.forThisTest({ serve: true });
  const over = (rows) =>
    dag("d", [lanes("g", [], rows), task("t", [], { inLanes: "g", dependsOnPast: true })]);
  await rig.start(over(["bad", "good"]), { logicalDate: 1 });
  await rig.play(({ key }) => (key === "bad" ? failed() : ok()));
  await rig.start(over(["good", "new", "bad"]), { logicalDate: 2 });
  expect(rig.names).toEqual(["t[good]", "t[new]"]);
});

test("lanes that look at the past still finish before new ones begin", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const inLane = { inLanes: "g", dependsOnPast: true };
  await rig.start(
    dag("d", [
      lanes("g", [], ["a", "b"], { maxActive: 1 }),
      task("s1", [], inLane),
      task("s2", ["s1"], inLane),
    ]),
  );
  await rig.play();
  expect(rig.history.map(({ name }) => name)).toEqual(["s1[a]", "s2[a]", "s1[b]", "s2[b]"]);
});

test("a lane that waits for its past gives up its slot", async () => {
  const rig = await ScriptedEngine.forThisTest({ serve: true });
  const definition = dag("d", [
    lanes("g", [], ["bad", "good"], { maxActive: 1 }),
    task("t", [], { inLanes: "g", dependsOnPast: true }),
  ]);
  await rig.start(definition, { logicalDate: 1 });
  await rig.play(({ key }) => (key === "bad" ? failed() : ok()));
  await rig.start(definition, { logicalDate: 2 });
  expect(rig.names).toEqual(["t[good]"]);
});
