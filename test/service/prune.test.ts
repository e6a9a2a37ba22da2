import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { backUp } from "../../src/project/backup.js";
import { keepPruning, pruneRuns } from "../../src/service/prune.js";
import { dag, lanes, range, task } from "../support/model-dags.js";
import { scratchFolder, writeFiles } from "../support/scratch-folder.js";
import { failed, ScriptedEngine, versioned } from "../support/scripted-engine.js";

const DAY = 86_400_000;

test("retention deletes old runs whole, but no unfinished run and not a DAG's latest", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const laned = dag("d", [lanes("g", [], [1]), task("t", [], { inLanes: "g" })]);
  const [old, latest] = [await rig.start(laned), await rig.start(laned)];
  await rig.play();
  const unfinished = await rig.start(dag("d", [task("slow")]), { logicalDate: 0 });
  mkdirSync(`${rig.home}/runs/${old}`, { recursive: true });
  const { serial } = await rig.store.runs.find(old);
  const pruned = [];
  const duty = keepPruning({ ...rig, log: { info: ({ runs }) => pruned.push(runs) } }, 7 * DAY);
  await rig.until(() => rig.clock.nextAlarm < Infinity);
  await rig.wait(7 * DAY - 1);
  expect(pruned).toEqual([]);
  await rig.wait(DAY / 12);
  await rig.until(() => pruned.length > 0);
  await duty.stop();
  expect((await rig.store.history.runs({}, 9)).map(({ id }) => id)).toEqual([unfinished, latest]);
  expect([
    await rig.store.tasks.countByState(serial),
    await rig.store.tasks.countLanesByState(serial),
  ]).toEqual([[], []]);
  expect(existsSync(`${rig.home}/runs/${old}`)).toBe(false);
  expect((await rig.read(latest)).states).toEqual({ "t[1]": "success" });
});

test("a backup goes through although runs are pruned while it copies", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const logs = Object.fromEntries(range(50).map((n) => [`runs/old/${n}.log`, "old"]));
  writeFiles(rig.home, { ...logs, "runs/recent/1.log": "kept" });
  const folder = scratchFolder({});
  const copying = backUp(rig.store, rig.home, `${folder}/copy`);
  const hasBegun = () => readdirSync(folder).some((name) => existsSync(`${folder}/${name}/runs/old/0.log`));
  while (!hasBegun()) await new Promise(setImmediate);
  rmSync(`${rig.home}/runs/old`, { recursive: true });
  await copying;
  expect(readFileSync(`${folder}/copy/runs/recent/1.log`, "utf8")).toBe("kept");
});

test("a failed run is kept while the next one waits for it to be mended", async () => {
  const rig = await ScriptedEngine.forThisTest({ serve: true });
  const daily = dag("d", [task("t", [], { dependsOnPast: true })]);
  await rig.start(daily, { logicalDate: DAY });
  await rig.finish("t", failed());
  await rig.start(daily, { logicalDate: 2 * DAY });
  await rig.engine.cancel([await rig.start(daily, { logicalDate: 3 * DAY })]);
  expect(await pruneRuns(rig.store, { before: rig.clock.time + 1 })).toBe(0);
});

test("pruning keeps up with a busy engine, by taking fewer turns than there are runs", async () => {
  const rig = await ScriptedEngine.forThisTest();
  const request = versioned(dag("d", [task("t", [], { operator: "empty" })]));
  await rig.engine.createRuns(range(201).map(() => request));
  await rig.engine.whenIdle();
  let [turns, pruned] = [0, undefined];
  pruneRuns(rig.store, { before: rig.clock.time + 1 }).then((count) => (pruned = count));
  for (; pruned === undefined; turns++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    await new Promise(setImmediate);
  }
  expect(pruned).toBe(200);
  expect(turns).toBeLessThan(200);
});
