import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Alerts } from "../../src/service/alerts/alerts.js";
import { dag, range, task } from "../support/model-dags.js";
import { failed, ScriptedEngine } from "../support/scripted-engine.js";

const MINUTE = 60_000;
const schedule = { kind: "cron", expressions: ["0 * * * *"], timezone: "UTC", dataIntervals: false };
const hourly = (more = {}) => dag("d", [task("t")], { schedule, startsPaused: false, ...more });
const member = (key) => dag(`f_${key}`, [task("t")], { fleet: { template: "f", key, as: "row", row: key } });

async function watched() {
  const hook = { calls: [], status: 200, warnings: [] };
  const server = createServer(async (request, response) => {
    hook.calls.push(await json(request));
    response.writeHead(hook.status).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const settings = { webhook: `http://127.0.0.1:${server.address().port}`, digestSeconds: 10 };
  const log = { info() {}, warn: (fields) => hook.warnings.push(fields), error() {} };
  const duties = async ({ store, clock }, leader) => [
    await Alerts.start({ store, clock, log, leader }, settings),
  ];
  const rig = await ScriptedEngine.forThisTest({ serve: true, duties });
  const nextCall = async (after = 10_000) => {
    const { length } = hook.calls;
    await rig.wait(after);
    await rig.until(() => hook.calls.length > length);
    return hook.calls.at(-1);
  };
  return { rig, hook, nextCall };
}

test("a fleet that fails together gives one digest, in which an error stays text", async () => {
  const { rig, hook, nextCall } = await watched();
  for (const n of range(30)) await rig.start(member(`K${n}`));
  for (const n of range(30)) await rig.finish("t", failed(`<!channel> no data for K${n}`));
  const { text, alerts } = await nextCall();
  expect(alerts).toMatchObject([
    { kind: "failed", fleet: "f", count: 30, reason: "t: <!channel> no data for <key>" },
  ]);
  expect(text).toMatch(/^30 failed \(f_K0, .*&lt;!channel&gt;/);
  await rig.wait(10 * MINUTE);
  expect(hook.calls).toHaveLength(1);
});

test("a failure is reported although the webhook was down and the server restarted, and then not again", async () => {
  const { rig, hook, nextCall } = await watched();
  hook.status = 500;
  await rig.start(member("a"));
  await rig.finish("t", failed());
  await nextCall();
  await rig.until(() => hook.warnings.length > 0);
  hook.status = 200;
  await rig.crash();
  await rig.settle();
  expect((await nextCall()).alerts[0].runs[0].dag_id).toBe("f_a");
  await rig.until(async () => (await rig.store.notes.get("failuresReportedUntil")) > rig.history[0].at - 1);
  await rig.crash();
  await rig.settle();
  await rig.start(member("b"));
  await rig.finish("t", failed());
  expect((await nextCall()).alerts).toMatchObject([{ count: 1, runs: [{ dag_id: "f_b" }] }]);
});

test("a run is late when it has not ended in time", async () => {
  const { rig, nextCall } = await watched();
  await rig.deploy([hourly({ lateAfterSeconds: 600 })]);
  expect((await nextCall(11 * MINUTE)).alerts).toMatchObject([
    { kind: "late", runs: [{ run_id: rig.running[0].runId }] },
  ]);
});

test("a run is late when the one before keeps it from starting", async () => {
  const { rig, nextCall } = await watched();
  await rig.deploy([hourly({ maxActiveRuns: 1 })]);
  expect((await nextCall(76 * MINUTE)).text).toContain("the run due at 2026-03-15T01:00:00Z has not started");
});

test("times that pass while no server is up are reported as missed", async () => {
  const { rig, nextCall } = await watched();
  await rig.deploy([hourly()]);
  await rig.finish("t");
  await rig.crash(190 * MINUTE);
  await rig.settle();
  expect((await nextCall()).alerts).toMatchObject([
    {
      kind: "missed",
      reason: expect.stringContaining("from 2026-03-15T01:00:00Z until 2026-03-15T03:00:00Z"),
    },
  ]);
});

test("a late run is reported once although the server restarted before it could be, ended or not", async () => {
  const { rig, nextCall } = await watched();
  const slow = (id) => dag(id, [task(id)], { lateAfterSeconds: 60 });
  const runs = [await rig.start(slow("ended")), await rig.start(slow("unended"))];
  await rig.wait(MINUTE + 1000);
  await rig.until(async () => (await rig.store.notes.get("unsentAlerts"))?.length === 2);
  await rig.finish("ended");
  await rig.crash();
  await rig.settle();
  const { alerts } = await nextCall();
  expect(alerts.flatMap((group) => group.runs.map(({ run_id }) => run_id)).sort()).toEqual(runs.sort());
  await rig.until(async () => (await rig.store.notes.get("unsentAlerts")).length === 0);
});
