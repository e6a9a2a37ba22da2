import { writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { FAILURES } from "../../src/engine/clearing.js";
import { storeRuns } from "../../src/engine/new-run.js";
import { isAlive } from "../../src/engine/stored-runs.js";
import { dag, lanes, task } from "../support/model-dags.js";
import { failed, ok, ScriptedEngine, versioned } from "../support/scripted-engine.js";

const chain = dag("d", [task("a"), task("b", ["a"])]);

async function serving(definition = chain) {
  const rig = await ScriptedEngine.forThisTest({ serve: true });
  await rig.deploy([definition]);
  return rig;
}

test("a run is triggered, cleared and cancelled through the store alone", async () => {
  const rig = await serving();
  const [{ id }] = await rig.control.trigger([versioned(chain)]);
  await rig.until(() => rig.running.length > 0);
  await rig.finish("a");
  expect(await rig.control.clear(id, { tasks: ["a"], downstream: true })).toEqual({
    tasks: 2,
    anything: true,
  });
  await rig.until(() => rig.names.includes("a"));
  await expect(rig.control.clear(id, { tasks: ["nope"], downstream: true })).rejects.toThrow(
    'no task or group "nope"',
  );
  expect(await rig.control.cancel([id])).toEqual([id]);
  expect(await rig.control.cancel([id])).toEqual([]);
  expect(rig.cancelled).toEqual(["b", "a"]);
  await rig.control.clear(id, FAILURES);
  await rig.until(() => rig.running.length > 0);
  await rig.play();
  expect((await rig.read(id)).state).toBe("success");
});

test("a restart carries on, and runs again only what was in flight", async () => {
  const rig = await serving();
  const id = await rig.start(chain);
  await rig.finish("a");
  await rig.crash();
  await rig.play();
  expect(rig.history.map(({ name }) => name)).toEqual(["a", "b", "b"]);
  expect((await rig.read(id)).state).toBe("success");
});

test("a drain waits for what is running, and starts nothing", async () => {
  const rig = await serving();
  const id = await rig.start(chain);
  const drained = vi.fn();
  rig.leader.drain().then(drained);
  await rig.settle();
  expect(drained).not.toHaveBeenCalled();
  await rig.finish("a");
  expect(drained).toHaveBeenCalled();
  expect((await rig.read(id)).states).toEqual({ a: "success", b: "pending" });
});

test("while the database cannot be written nothing starts, and no result is lost", async () => {
  const rig = await serving();
  const id = await rig.start(chain);
  const full = vi
    .spyOn(rig.store, "transaction")
    .mockRejectedValue(Object.assign(new Error("full"), { code: "SQLITE_FULL" }));
  rig.report(rig.running[0], ok(7));
  await vi.waitUntil(() => rig.troubles.length > 0);
  expect(rig.running).toEqual([]);
  full.mockRestore();
  rig.clock.moveTo(rig.clock.nextAlarm);
  await rig.play();
  expect(rig.troubles).toEqual(["SQLITE_FULL", undefined]);
  expect((await rig.read(id)).tasks.a).toMatchObject({ tries: 1, outputs: { return_value: 7 } });
});

test("marking a failed task as success lets what it blocked run", async () => {
  const rig = await serving();
  const id = await rig.start(
    dag("d", [
      lanes("g", [], ["x", "y"]),
      task("a", [], { inLanes: "g" }),
      task("b", ["a"], { inLanes: "g" }),
      task("end", ["g"]),
    ]),
  );
  await rig.play(({ name }) => (name === "a[y]" ? failed() : ok()));
  rig.history = [];
  await rig.clear(id, { tasks: ["a"], keys: ["y"], markAs: "success" });
  await rig.play();
  expect(rig.history.map(({ name }) => name)).toEqual(["b[y]", "end"]);
  expect((await rig.read(id)).state).toBe("success");
});

test("marking kills a running task, and can settle one that has not been reached", async () => {
  const rig = await serving();
  const id = await rig.start(chain);
  await rig.clear(id, { tasks: ["b"], markAs: "success" });
  await rig.clear(id, { tasks: ["a"], markAs: "failed" });
  expect(rig.cancelled).toEqual(["a"]);
  expect((await rig.read(id)).states).toEqual({ a: "failed", b: "success" });
});

test("a dead engine does not seem alive because another process asks at the same moment", async () => {
  const { store, engine, home } = await serving();
  writeFileSync(`${home}/locks/engine-dead`, "");
  const asked = ["engine-dead", "engine-dead", engine.id, engine.id].map((id) => isAlive(store, id));
  expect(await Promise.all(asked)).toEqual([false, false, true, true]);
});

test("a run whose own process is killed after the server has started is taken over", async () => {
  const rig = await serving();
  const other = await rig.store.tryLock("engine-other");
  const [{ id }] = await storeRuns(rig.store, [versioned(chain)], "engine-other", rig.clock.time);
  await rig.crash();
  await rig.settle();
  await rig.wait(5000);
  expect(rig.names).toEqual([]);
  await other.release();
  await rig.wait(5000);
  await rig.play();
  expect((await rig.read(id)).state).toBe("success");
});
