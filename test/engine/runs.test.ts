import { expect, test } from "vitest";
import { FAILURES } from "../../src/engine/clearing.js";
import { dag, expandOver, output, range, task } from "../support/model-dags.js";
import { failed, ok, ScriptedEngine, skipped } from "../support/scripted-engine.js";

test("an attempt is on disk before it starts, and a result before what depends on it", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const seen = [];
  rig.onStart = ({ runId }) => seen.push(rig.read(runId).then(({ states }) => states));
  await rig.start(dag("d", [task("a"), task("b", ["a"])]));
  await rig.finish("a");
  expect(await Promise.all(seen)).toEqual([
    { a: "running", b: "pending" },
    { a: "success", b: "running" },
  ]);
});

test("a retry waits for Airflow's backoff, and earlier tries are kept", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag("d", [task("t", [], { retries: 5, retryDelaySeconds: 10, exponentialBackoff: true })]),
  );
  await rig.play(({ tryNumber }) => failed(`try ${tryNumber}`));
  const waits = rig.history.slice(1).map(({ at }, index) => (at - rig.history[index].at) / 1000);
  expect(waits).toEqual([12, 36, 70, 145, 273]);
  const run = await rig.read(id);
  expect(run.tasks.t).toMatchObject({ state: "failed", tries: 6, error: "try 6" });
  const earlier = await rig.store.tasks.earlierTries(run.serial, "t", -1);
  expect(earlier.map(({ error }) => error)).toEqual(["try 1", "try 2", "try 3", "try 4", "try 5"]);
});

test("max_retry_delay caps the backoff", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const settings = { retries: 4, retryDelaySeconds: 10, exponentialBackoff: true, maxRetryDelaySeconds: 60 };
  await rig.start(dag("d", [task("t", [], settings)]));
  await rig.play(() => failed());
  expect(rig.history.map(({ at }) => (at - rig.history[0].at) / 1000)).toEqual([0, 12, 48, 108, 168]);
});

test("a run that times out fails, kills its tasks and skips the rest; a retry finishes it", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag("d", [task("a"), task("b", ["a"]), task("c", ["b"])], { runTimeoutSeconds: 90 }),
  );
  await rig.finish("a");
  await rig.wait(89_999);
  expect(rig.cancelled).toEqual([]);
  await rig.wait(1);
  expect(rig.cancelled).toEqual(["b"]);
  expect(await rig.read(id)).toMatchObject({
    state: "failed",
    error: "the run timed out after 90 s",
    states: { a: "success", b: "skipped", c: "skipped" },
  });
  await rig.clear(id, FAILURES);
  await rig.play();
  expect(rig.history.map(({ name }) => name)).toEqual(["a", "b", "b", "c"]);
  expect(await rig.read(id)).toMatchObject({ state: "success", error: null });
});

test("fail_fast stops the run at the first failure", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [task("a"), task("b"), task("c", ["b"])], { failFast: true }));
  await rig.finish("a", failed());
  expect((await rig.read(id)).states).toEqual({ a: "failed", b: "failed", c: "skipped" });
});

test("a result that comes twice, or after its run was cancelled, is refused", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [task("a"), task("b", ["a"])]));
  const [{ token }] = rig.running;
  await rig.finish("a", ok(1));
  rig.listener.finished(token, ok(2));
  await rig.engine.cancel([id]);
  rig.listener.finished(token + 1, ok(3));
  await rig.settle();
  expect((await rig.read(id)).tasks).toMatchObject({
    a: { outputs: { return_value: 1 } },
    b: { state: "failed", outputs: null },
  });
});

test("a postponed try keeps its number and holds no slot", async () => {
  const rig = await ScriptedEngine.forThisTest({ parallelism: 1 });
  const id = await rig.start(dag("d", [task("sensor", [], { priority: 2 }), task("other")]));
  await rig.finish("sensor", { kind: "postponed", why: "reschedule", seconds: 60 });
  expect(rig.names).toEqual(["other"]);
  await rig.play();
  expect(rig.history.at(-1)).toMatchObject({
    tryNumber: 1,
    postponed: { count: 1, since: rig.history[0].at },
  });
  expect((await rig.read(id)).tasks.sensor).toMatchObject({ state: "success", tries: 1 });
});

test("a lost try runs again for free three times, but not when the task says retries: 0", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag("d", [task("unset"), task("zero", [], { retries: 0 }), task("one", [], { retries: 1 })]),
  );
  await rig.play(() => ({ kind: "lost" }));
  expect((await rig.read(id)).tasks).toMatchObject({
    unset: { tries: 4 },
    zero: { tries: 1 },
    one: { tries: 5 },
  });
});

test("a branch's skip beats a failure upstream, whichever ends first", async () => {
  for (const order of [
    ["bad", "choose"],
    ["choose", "bad"],
  ]) {
    const rig = await ScriptedEngine.forThisTest();
    const id = await rig.start(
      dag("d", [task("bad"), task("choose", [], { operator: "branch" }), task("x", ["bad", "choose"])]),
    );
    for (const name of order)
      await rig.finish(name, name === "bad" ? failed() : { kind: "success", steering: { follow: [] } });
    expect((await rig.read(id)).states.x).toBe("skipped");
  }
});

test("one_failed fires at the first failed item, while the others still run", async () => {
  const rig = await ScriptedEngine.forThisTest();
  await rig.start(
    dag("d", [task("each", [], expandOver([1, 2])), task("alert", ["each"], { triggerRule: "one_failed" })]),
  );
  await rig.finish("each[1]", failed());
  expect(rig.names).toEqual(["each[0]", "alert"]);
});

test("a failure at the head of a very long chain blocks it all", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag(
      "d",
      range(20_000).map((i) => task(`t${i}`, i ? [`t${i - 1}`] : [])),
    ),
  );
  await rig.finish("t0", failed());
  const { serial, state } = await rig.store.runs.find(id);
  expect(state).toBe("failed");
  expect(await rig.store.tasks.matching(serial, "t19999", {})).toMatchObject([{ state: "upstream_failed" }]);
});

test("a product past the limit is refused before it is built", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const inputs = ["a", "b", "c"].map((name) => [name, range(10_000)]);
  const id = await rig.start(dag("d", [task("vast", [], { expansion: { kind: "product", inputs } })]));
  expect((await rig.read(id)).tasks.vast.error).toMatch(/1,000,000,000,000 items.*limits\.run_tasks/);
});

test("a reduce reads every page of results, in order", async () => {
  const rig = await ScriptedEngine.forThisTest();
  await rig.start(dag("d", [task("each", [], expandOver(range(2500))), task("sum", ["each"])]));
  await rig.play(({ taskId, item }) => (taskId === "each" ? ok(item.item) : undefined));
  expect(await rig.pull(rig.running[0], "each")).toEqual(range(2500));
  const some = { task: "each", key: "return_value", mapIndexes: [7, 2400] };
  expect(await rig.ask(rig.running[0], "output", some)).toEqual([7, 2400]);
});

test("when a cleared source gives a shorter list, the extra items are removed", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag("d", [task("list"), task("each", ["list"], expandOver(output("list"))), task("sum", ["each"])]),
  );
  await rig.play(({ taskId, item }) => ok(taskId === "list" ? ["a", "b", "c"] : item?.item));
  await rig.clear(id, { tasks: ["list"], downstream: true });
  await rig.play(({ taskId, item }) =>
    taskId === "sum" ? undefined : ok(taskId === "list" ? ["z"] : item.item),
  );
  expect(await rig.pull(rig.running[0], "each")).toEqual(["z"]);
  expect((await rig.read(id)).states).toMatchObject({
    "each[0]": "success",
    "each[1]": "removed",
    "each[2]": "removed",
  });
});

test("retrying a blocked mapped task replaces its placeholder with items", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(
    dag("d", [task("list"), task("each", ["list"], expandOver(output("list"))), task("off")]),
  );
  await rig.play(({ taskId }) => (taskId === "off" ? skipped : failed()));
  expect((await rig.read(id)).states).toEqual({ list: "failed", each: "upstream_failed", off: "skipped" });
  await rig.clear(id, FAILURES);
  await rig.play(() => ok([1]));
  expect((await rig.read(id)).states).toEqual({ list: "success", "each[0]": "success", off: "skipped" });
});

test("clearing a live run keeps the attempts that it does not touch", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [task("slow"), task("stuck"), task("done")]));
  await rig.finish("done");
  await rig.clear(id, { tasks: ["stuck", "done"] });
  expect(rig.cancelled).toEqual(["stuck"]);
  await rig.play();
  expect((await rig.read(id)).tasks).toMatchObject({
    slow: { state: "success", tries: 1 },
    stuck: { state: "success", tries: 2 },
    done: { state: "success", tries: 2 },
  });
});

test("retrying a run with no failure leaves it as it was", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const id = await rig.start(dag("d", [task("a")]));
  await rig.play();
  const before = await rig.store.runs.find(id);
  await rig.wait(1000);
  expect(await rig.clear(id, FAILURES)).toEqual({ tasks: 0, anything: false });
  expect(await rig.store.runs.find(id)).toEqual(before);
});
