import fc from "fast-check";
import { expect, test } from "vitest";
import { FAILURES } from "../../src/engine/clearing.js";
import { failed, ok, ScriptedEngine, skipped } from "../support/scripted-engine.js";
import { expectedRun, fateOf, randomDag } from "./random-dags.js";

const SEEDED = {
  seed: Number(process.env.PROPERTY_SEED ?? 7),
  numRuns: Number(process.env.PROPERTY_RUNS ?? 60),
};
const POOL = 3;

const world = fc.record({
  definition: randomDag,
  seed: fc.nat(),
  parallelism: fc.integer({ min: 1, max: 8 }),
  choices: fc.infiniteStream(fc.noBias(fc.nat())),
});

function checkLimits({ running }, definition, parallelism) {
  const most = (keyOf, weigh = (_attempts) => _attempts.length) => {
    const groups = new Map();
    for (const attempt of running)
      if (keyOf(attempt)) groups.set(keyOf(attempt), [...(groups.get(keyOf(attempt)) ?? []), attempt]);
    return Math.max(0, ...[...groups.values()].map(weigh));
  };
  const taskOf = ({ task }) => definition.tasks[task];
  expect(running.length).toBeLessThanOrEqual(parallelism);
  expect(new Set(running.map(({ runId }) => runId)).size).toBeLessThanOrEqual(definition.maxActiveRuns);
  expect(most(({ runId }) => runId)).toBeLessThanOrEqual(definition.maxActiveTasks);
  expect(
    running.reduce((sum, each) => sum + (taskOf(each).pool ? taskOf(each).poolSlots : 0), 0),
  ).toBeLessThanOrEqual(POOL);
  for (const { id, maxActivePerDag = Infinity, maxActivePerRun = Infinity } of definition.tasks) {
    expect(most(({ taskId }) => taskId === id)).toBeLessThanOrEqual(maxActivePerDag);
    expect(most(({ taskId, runId }) => taskId === id && runId)).toBeLessThanOrEqual(maxActivePerRun);
  }
  for (const { id, inLanes, maxActive } of definition.laneGroups) {
    const outerLane = ({ rows, runId }) => rows?.[id] && `${runId} ${rows[inLanes]}`;
    expect(
      most(outerLane, (attempts) => new Set(attempts.map(({ rows }) => rows[id])).size),
    ).toBeLessThanOrEqual(maxActive);
  }
}

/** Ends attempts in a random order, with time passing in between, and lets `disturb` at the engine now and then. */
async function playOut(rig, { definition, choices }, fate, disturb = async () => {}) {
  for (await rig.settle(); rig.running.length > 0 || rig.clock.nextAlarm < Infinity; await rig.settle()) {
    const roll = choices.next().value;
    if (roll % 11 === 0) await disturb(choices.next().value);
    if (rig.clock.nextAlarm < Infinity && (rig.running.length === 0 || roll % 5 === 0))
      rig.clock.moveTo(rig.clock.nextAlarm);
    for (let count = 1 + (roll % 2); count > 0 && rig.running.length > 0; count--) {
      const attempt = rig.running[choices.next().value % rig.running.length];
      const task = definition.tasks[attempt.task];
      const { failures, skips, result, follow, stops } = fate(task, attempt.key, attempt.item?.item);
      const countedTry = attempt.tryNumber - (attempt.maxTries - (task.retries ?? 0));
      const steering = stops ? { skip: "descendants" } : follow && { follow };
      rig.report(attempt, countedTry <= failures ? failed() : skips ? skipped : { ...ok(result), steering });
    }
  }
}

async function expectOutcome(rig, runId, definition, fate) {
  const expected = expectedRun(definition, fate);
  const { state, tasks } = await rig.read(runId);
  const inLanes = new Set(definition.tasks.filter((task) => task.inLanes).map(({ id }) => id));
  // A task whose group made no lanes is listed once, with no key.
  const records = Object.entries(tasks).filter(([name]) => !inLanes.has(name));
  const found = records.map(([name, { state, outputs }]) => [name, { state, result: outputs?.return_value }]);
  expect({ state, tasks: Object.fromEntries(found) }).toEqual(expected);
  expect(new Set(records.map(([, { taskId, mapIndex }]) => `${taskId} ${mapIndex}`)).size).toBe(
    records.length,
  );
}

function holds(check) {
  const property = fc.asyncProperty(world, async (given) => {
    const { definition, seed, parallelism } = given;
    const rig = await ScriptedEngine.create({ parallelism, pools: { shared: POOL } });
    const breaches = [];
    rig.onStart = () => {
      try {
        checkLimits(rig, definition, parallelism);
      } catch (error) {
        breaches.push(error);
      }
    };
    try {
      await check(rig, given, (task, lane, item) => fateOf(seed, definition, task, lane, item));
      expect(breaches).toEqual([]);
    } finally {
      await rig.dispose();
    }
  });
  return fc.assert(property, SEEDED);
}

test("in any finishing order, no limit is exceeded and each instance runs once to the same end", () =>
  holds(async (rig, given, fate) => {
    const ids = [];
    for (const _ of [1, 2, 3]) ids.push(await rig.start(given.definition));
    await playOut(rig, given, fate);
    for (const id of ids) await expectOutcome(rig, id, given.definition, fate);
    const tries = rig.history.map(
      ({ runId, taskId, mapIndex, tryNumber }) => `${runId} ${taskId} ${mapIndex} ${tryNumber}`,
    );
    expect(new Set(tries).size).toBe(tries.length);
  }));

test("a run that is taken up after crashes ends as an undisturbed one, and no ended task runs again", () =>
  holds(async (rig, given, fate) => {
    const id = await rig.start(given.definition);
    let crashes = 0;
    await playOut(rig, given, fate, async () => {
      if (++crashes > 3) return;
      await rig.crash();
      const { tasks } = await rig.read(id);
      const ended = Object.values(tasks).filter(({ state }) =>
        ["success", "failed", "skipped"].includes(state),
      );
      await rig.clear(id, { states: [], carryOn: true });
      expect(Object.values((await rig.read(id)).tasks)).toEqual(
        expect.arrayContaining(ended.filter(({ tries }) => tries > 0)),
      );
    });
    await expectOutcome(rig, id, given.definition, fate);
  }));

test("once the faults are mended, a retry ends as a run that never had them", () =>
  holds(async (rig, given, fate) => {
    const id = await rig.start(given.definition);
    await playOut(rig, given, fate);
    const mended = (...who) => ({ ...fate(...who), failures: 0 });
    await rig.clear(id, FAILURES);
    await playOut(rig, given, mended);
    const { tasks, state } = await rig.read(id);
    const expected = expectedRun(given.definition, mended);
    const ran = (entries) =>
      entries
        .filter(([, each]) => each.state === "success")
        .map(([name]) => name)
        .toSorted();
    expect({ state, ran: ran(Object.entries(tasks)) }).toEqual({
      state: expected.state,
      ran: ran(Object.entries(expected.tasks)),
    });
  }));

test("clearing any part of a live run changes nothing in the end", () =>
  holds(async (rig, given, fate) => {
    const { definition } = given;
    const id = await rig.start(definition);
    let clears = 0;
    await playOut(rig, given, fate, async (pick) => {
      if (++clears > 3) return;
      const selection =
        pick % 3 ? { tasks: [definition.tasks[pick % definition.tasks.length].id] } : { keys: ["r1"] };
      await rig.clear(id, { ...selection, downstream: true });
    });
    await expectOutcome(rig, id, definition, fate);
  }));
