import { expect, test, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";
import { planBackfill } from "../../src/service/backfill.js";
import { warnOfFutureRuns } from "../../src/service/future-runs.js";
import { dag, range, task } from "../support/model-dags.js";
import { failed, ScriptedEngine, versioned } from "../support/scripted-engine.js";

const HOUR = 3_600_000;
const START = Date.parse("2026-03-15T00:00:00Z");
const iso = (time) => new Date(time).toISOString();
const cron = (expression) => ({
  kind: "cron",
  expressions: [expression],
  timezone: "UTC",
  dataIntervals: false,
});
const on = (id, schedule, more = {}, tasks = [task("t", [], { operator: "empty" })]) =>
  dag(id, tasks, { schedule, startsPaused: false, startDate: "2026-03-15T00:00:00.000Z", ...more });
const hourly = (more = {}, tasks?) => on("d", cron("0 * * * *"), more, tasks);

const server = () => ScriptedEngine.forThisTest({ serve: true });
const runsOf = (rig, id = "d") => rig.store.runs.between(id, 0, Number.MAX_SAFE_INTEGER);
const hoursOf = async (rig, id?) =>
  (await runsOf(rig, id)).map(({ logicalDate }) => (logicalDate - START) / HOUR);

async function setPaused(rig, ids, paused) {
  await rig.control.setPaused(ids, paused);
  await rig.until(() => rig.catalog.dags.get(ids[0]).paused === paused);
}

test("each time fires once, on time", async () => {
  const rig = await server();
  await rig.deploy([hourly()]);
  await rig.wait(2 * HOUR - 1);
  expect(await hoursOf(rig)).toEqual([0, 1]);
  await rig.wait(1);
  expect((await runsOf(rig)).at(-1)).toMatchObject({
    type: "scheduled",
    state: "success",
    createdAt: START + 2 * HOUR,
  });
});

test.each([
  [true, [0, 1, 2, 3, 4]],
  [false, [0, 3, 4]],
])("after three hours down, catchup: %s gives hours %j", async (catchup, hours) => {
  const rig = await server();
  await rig.deploy([hourly({ catchup })]);
  await rig.crash();
  await rig.crash(3.5 * HOUR);
  await rig.settle();
  await rig.wait(HOUR / 2);
  expect(await hoursOf(rig)).toEqual(hours);
});

test("a clock that is set back, with or without a restart, repeats no time", async () => {
  const rig = await server();
  await rig.deploy([hourly()]);
  await rig.wait(2 * HOUR);
  rig.clock.time -= 2 * HOUR;
  await rig.wait(HOUR);
  await rig.crash(-HOUR);
  await rig.wait(3 * HOUR);
  expect(await hoursOf(rig)).toEqual([0, 1, 2, 3]);
});

test("a schedule that a clock far ahead has left idle is warned of", async () => {
  const rig = await server();
  await rig.deploy([hourly()]);
  await rig.wait(2 * HOUR);
  const log = { warn: vi.fn() };
  await warnOfFutureRuns(rig.store, rig.clock.time, log);
  expect(log.warn).not.toHaveBeenCalled();
  await warnOfFutureRuns(rig.store, START, log);
  expect(log.warn.mock.calls[0][0]).toEqual({ dags: 1, dag_id: "d", until: iso(START + 2 * HOUR) });
});

test("a task that depends on the past is freed by a run that another process drives", async () => {
  const rig = await server();
  const daily = dag("d", [task("t", [], { dependsOnPast: true })]);
  await rig.deploy([daily]);
  await rig.leader.stop();
  const other = await ScriptedEngine.forThisTest({ beside: rig });
  await other.start(daily, { logicalDate: START });
  await rig.crash();
  await rig.start(daily, { logicalDate: START + HOUR });
  expect(rig.names).toEqual([]);
  await other.finish("t");
  await rig.wait(2000);
  expect(rig.names).toEqual(["t"]);
});

test("catching up keeps to max_active_runs, and stops at the end date", async () => {
  const rig = await server();
  const dates = { startDate: "2026-03-14T20:00:00.000Z", endDate: "2026-03-14T23:00:00.000Z" };
  await rig.deploy([hourly({ catchup: true, maxActiveRuns: 2, ...dates }, [task("t")])]);
  expect(await hoursOf(rig)).toEqual([-4, -3]);
  await rig.play();
  expect(await hoursOf(rig)).toEqual([-4, -3, -2, -1]);
});

test("a paused or retired DAG fires nothing, and keeps its history", async () => {
  const rig = await server();
  await rig.deploy([hourly({ startsPaused: true })]);
  await rig.wait(1.5 * HOUR);
  expect(await hoursOf(rig)).toEqual([]);
  await setPaused(rig, ["d"], false);
  await rig.deploy([], ["d"]);
  await rig.wait(2 * HOUR);
  expect(await hoursOf(rig)).toEqual([1]);
});

test("a new row follows its fleet", async () => {
  const rig = await server();
  const member = (key) =>
    on(key, cron("0 * * * *"), { startsPaused: true, fleet: { template: "f", key, as: "row", row: key } });
  await rig.deploy(["a", "b"].map(member));
  await rig.deploy([member("while_off")]);
  await setPaused(rig, ["a", "b"], false);
  await rig.deploy([member("while_on")]);
  expect([await hoursOf(rig, "while_off"), await hoursOf(rig, "while_on")]).toEqual([[], [0]]);
});

test("a whole fleet that is due together gets one run each", async () => {
  const rig = await server();
  await rig.deploy(range(450).map((n) => on(`d${n}`, cron("0 * * * *"))));
  await rig.until(
    async () => (await rig.store.runs.latest())?.serial >= 450 && rig.engine.liveRuns.size === 0,
  );
  await rig.crash();
  await rig.settle();
  expect((await rig.store.runs.latest()).serial).toBe(450);
});

test("assets start a DAG when all, or any, have been updated, also across a restart", async () => {
  const rig = await server();
  const producer = (uri) => dag(uri, [task("t", [], { outlets: [uri] })]);
  const reader = (id, condition) => on(id, { kind: "assets", condition });
  const counts = () => Promise.all(["all", "any"].map(async (id) => (await runsOf(rig, id)).length));
  const produce = async (uri, outcome?) => {
    await rig.start(producer(uri));
    await rig.finish("t", outcome);
  };
  await rig.deploy([reader("all", { all: ["a", "b"] }), reader("any", { any: ["a", "b"] })]);
  await produce("b", failed());
  expect(await counts()).toEqual([0, 0]);
  await produce("a");
  await produce("a");
  expect(await counts()).toEqual([0, 2]);
  await rig.crash();
  await produce("b");
  expect(await counts()).toEqual([1, 3]);
});

test("a task's own dates leave it out of a scheduled run", async () => {
  const rig = await server();
  await rig.deploy([
    hourly({}, [task("always"), task("later", [], { startDate: "2026-03-16T00:00:00.000Z" })]),
  ]);
  await rig.until(() => rig.running.length > 0);
  expect((await rig.read((await runsOf(rig))[0].id)).states).toEqual({ always: "running", later: "skipped" });
});

test("a backfill fills the gaps of a paused DAG, and repeats only what it is told to", async () => {
  const rig = await server();
  const paused = hourly({ startsPaused: true, maxActiveRuns: 1 }, [task("t")]);
  await rig.deploy([paused]);
  const plan = (rerun) =>
    planBackfill(
      rig.store,
      [versioned(paused)],
      { from: iso(START - 3 * HOUR), to: iso(START - HOUR), rerun },
      { now: START, limits: DEFAULT_LIMITS },
    );
  await rig.control.trigger((await plan("none")).requests);
  await rig.until(() => rig.running.length > 0);
  expect(rig.running).toHaveLength(1);
  await rig.finish("t", failed());
  await rig.play();
  expect(await hoursOf(rig)).toEqual([-3, -2, -1]);
  expect(await plan("none")).toEqual({ requests: [], alreadyRun: 3 });
  expect(await plan("failed")).toMatchObject({
    requests: [{ logicalDate: START - 3 * HOUR }],
    alreadyRun: 2,
  });
});

test("dates that were backfilled while the DAG was paused do not fire again", async () => {
  const rig = await server();
  const definition = hourly({ catchup: true, startsPaused: true });
  await rig.deploy([definition]);
  await rig.wait(3 * HOUR);
  const dates = { from: iso(START + HOUR), to: iso(START + 2 * HOUR), rerun: "none" };
  const context = { now: rig.clock.time, limits: DEFAULT_LIMITS };
  await rig.control.trigger(
    (await planBackfill(rig.store, [versioned(definition)], dates, context)).requests,
  );
  await setPaused(rig, ["d"], false);
  await rig.until(async () => (await hoursOf(rig)).includes(3));
  expect(await hoursOf(rig)).toEqual([0, 1, 2, 3]);
});

test("a disk that fills up between runs is reported, and the time fires once there is room", async () => {
  const rig = await server();
  await rig.deploy([hourly()]);
  const full = vi
    .spyOn(rig.store, "transaction")
    .mockRejectedValue(Object.assign(new Error("full"), { code: "SQLITE_FULL" }));
  await rig.wait(HOUR);
  expect(rig.troubles).toEqual(["SQLITE_FULL"]);
  full.mockRestore();
  await rig.wait(1000);
  expect([rig.troubles, await hoursOf(rig)]).toEqual([
    ["SQLITE_FULL", undefined],
    [0, 1],
  ]);
});

test("a date that is taken between a backfill's plan and its writing gets no second run", async () => {
  const rig = await server();
  const definition = hourly({ startsPaused: true });
  await rig.deploy([definition]);
  const range = { from: iso(START - HOUR), rerun: "none" };
  const { requests } = await planBackfill(rig.store, [versioned(definition)], range, {
    now: START,
    limits: DEFAULT_LIMITS,
  });
  await setPaused(rig, ["d"], false);
  await Promise.all([rig.control.trigger(requests), rig.control.trigger(requests)]);
  expect(await hoursOf(rig)).toEqual([-1, 0]);
});

test("a backfill's dates are read in each DAG's own zone", async () => {
  const rig = await server();
  const tokyo = on("d", { ...cron("0 6 * * *"), timezone: "Asia/Tokyo" }, { timezone: "Asia/Tokyo" });
  const range = { from: "2026-03-02", to: "2026-03-02", rerun: "none" };
  const { requests } = await planBackfill(rig.store, [versioned(tokyo)], range, {
    now: START,
    limits: DEFAULT_LIMITS,
  });
  expect(requests.map(({ logicalDate }) => iso(logicalDate))).toEqual(["2026-03-01T21:00:00.000Z"]);
});
