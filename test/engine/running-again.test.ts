import { expect, test } from "vitest";
import { FAILURES } from "../../src/engine/clearing.js";
import { dag, lanes, output, task } from "../support/model-dags.js";
import { failed, ok, ScriptedEngine } from "../support/scripted-engine.js";

const listed = (inner, more = {}) =>
  dag("d", [
    task("source"),
    lanes("g", ["source"], output("source"), more),
    ...inner,
    task("report", ["g"], { triggerRule: "all_done" }),
  ]);
const work = task("work", [], { inLanes: "g" });
const listing =
  (rows, other = ({ rows }) => ok(rows?.row)) =>
  (attempt) =>
    attempt.name === "source" ? ok(rows) : other(attempt);

async function again(rig, id, selection, script?) {
  rig.history = [];
  await rig.clear(id, selection);
  await rig.play(script);
  return rig.history.map(({ name }) => name);
}

test("rows with no key are neither lost nor doubled when their source lists them in new places", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(listed([work]));
  await rig.play(listing([{ n: "a" }, { n: "b" }]));
  const rows = [{ n: "a" }, { n: "new" }, { n: "b" }];
  expect(await again(rig, id, { tasks: ["source"] }, listing(rows))).toEqual([
    "source",
    "work[1]",
    "work[2]",
  ]);
  await rig.clear(id, { tasks: ["report"] });
  expect(await rig.pull(rig.running[0], "work")).toEqual(rows);
});

test("a lane with a declared key keeps its result when another of its columns changes", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(listed([work], { key: "n" }));
  await rig.play(listing([{ n: "a", seen: 1 }]));
  expect(await again(rig, id, { tasks: ["source"] }, listing([{ n: "a", seen: 2 }]))).toEqual(["source"]);
});

test("a lane whose key has gone leaves no failure behind, at any depth, and starts afresh if it comes back", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    listed([work, lanes("inner", ["work"], ["x"], { inLanes: "g" }), task("deep", [], { inLanes: "inner" })]),
  );
  await rig.play(listing(["a", "b"], ({ key }) => (key === "b/x" ? failed() : ok())));
  await again(rig, id, { tasks: ["source"] }, listing(["a"]));
  const { state, states, report } = await rig.read(id);
  expect(state).toBe("success");
  expect(states).toMatchObject({ "work[b]": "removed", "deep[b/x]": "removed" });
  expect(await report.failures(10)).toEqual([]);
  expect((await report.counts()).lanes.get("inner")).toEqual({ success: 1 });
  expect((await rig.clear(id, FAILURES)).anything).toBe(false);

  expect(await again(rig, id, { tasks: ["source"] }, listing(["b", "a"]))).toEqual([
    "source",
    "work[b]",
    "deep[b/x]",
  ]);
  expect((await rig.read(id)).tasks["deep[b/x]"]).toMatchObject({ state: "success", mapIndex: 1, tries: 2 });
});

test("a task that is marked as skipped does not run when what blocked it is marked too", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [task("check"), task("send", ["check"]), task("keep", ["check"])]));
  await rig.finish("check", failed());
  await again(rig, id, { tasks: ["send"], markAs: "skipped" });
  expect(await again(rig, id, { tasks: ["check"], markAs: "success" })).toEqual(["keep"]);
  expect((await rig.read(id)).states.send).toBe("skipped");
});

test("clearing the task that skipped its lane, with what depends on it, frees the whole of that lane", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const inLane = { inLanes: "g" };
  const id = await rig.start(
    dag("d", [lanes("g", [], ["a", "b"]), task("gate", [], inLane), work, task("save", ["work"], inLane)]),
  );
  for (const key of ["a", "b"])
    await rig.finish(`gate[${key}]`, { kind: "skipped", reason: "", wholeLane: true });
  await rig.play();
  expect(await again(rig, id, { tasks: ["gate"], keys: ["a"], downstream: true })).toEqual([
    "save[a]",
    "gate[a]",
  ]);
  expect((await rig.read(id)).states).toMatchObject({ "save[a]": "success", "save[b]": "skipped" });
});

test("a short name that fits two tasks is refused", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [task("eu.load"), task("us.load")]));
  await rig.play();
  await expect(rig.clear(id, { tasks: ["load"] })).rejects.toThrow("could be any of eu.load, us.load");
  expect(await again(rig, id, { tasks: ["us.load"] })).toEqual(["us.load"]);
});
