import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { allPages, callerOf, reading, untilFile } from "./support.js";

const TASKS = `
import { existsSync } from "node:fs";
export const list = () => ["AAPL", "BAD", "MSFT", "WORSE"];
export function fetch({ symbol }) {
  console.log("fetching " + symbol);
  if (["BAD", "WORSE"].includes(symbol) && !existsSync(process.env.GATES + "/mended")) throw new Error("no data for " + symbol);
  return { symbol, big: 2n ** 70n };
}
export const echo = (args) => args;
export const large = () => [2n ** 70n, "x".repeat(400_000)];
`;

async function serve(files, env = {}) {
  const project = cliProject({ "dags/tasks.mjs": TASKS, ...files });
  const server = await startServer(project, { env: { GATES: project.folder, ...env } });
  const call = callerOf(server);
  const trigger = async (dag_id, body = {}) => (await call("triggerDag", { dag_id, body })).run_id;
  return { server, call, trigger, open: (gate) => project.write({ [gate]: "" }) };
}

test("a run with lanes is read from its counts down to a try, and mended", async () => {
  const { server, call, trigger, open } = await serve(
    {
      "dags/market.yml": `
market:
  task_groups:
    ticker: { for_each: { rows: +list } }
  tasks:
    list: { call: ./tasks.mjs#list }
    fetch: { task_group_name: ticker, call: ./tasks.mjs#fetch, args: { symbol: "\${{ row }}" }, retries: 1, retry_delay: 0 }
    load:
      task_group_name: ticker
      call: ./tasks.mjs#echo
      args: { bars: +fetch, day: "{{ ds }}", password: "$SECRET" }
    parts: { task_group_name: ticker, call: ./tasks.mjs#echo, expand: { n: [1, 2] }, dependencies: [fetch] }
    large: { call: ./tasks.mjs#large }
`,
    },
    { SECRET: "hunter2" },
  );
  const conf = '{"big":12345678901234567890,"float":1.0,"2":{"$":"int"}}';
  const run_id = await trigger("market", `{"conf":${conf},"logical_date":"2026-03-15"}`);
  await server.runEnded(run_id);

  const run = await call("getRun", { run_id });
  expect(run).toMatchObject({ state: "failed", logical_date: "2026-03-15T00:00:00.000Z" });
  expect(run.counts).toEqual({ success: 10, failed: 2, upstream_failed: 6 });
  expect(run.lane_groups).toEqual([{ id: "ticker", counts: { success: 2, failed: 2 } }]);
  expect(run.stages.find(({ task_id }) => task_id === "ticker.fetch")).toMatchObject({
    state: "failed",
    counts: { success: 2, failed: 2 },
    mean_duration_ms: expect.any(Number),
  });
  const { text } = await server.get(`/runs/${run_id}`);
  for (const part of ['"big":12345678901234567890', '"float":1.0', '"2":{"$":"int"}'])
    expect(text).toContain(part);

  const lanes = { run_id, group_id: "ticker" };
  const matrix = await call("getMatrix", lanes);
  expect(matrix.stages.map(({ kind }) => kind)).toEqual(["task", "task", "mapped"]);
  expect(matrix.items.map(({ key, cells }) => `${key} ${cells}`)).toEqual([
    "AAPL sss",
    "BAD fuu",
    "MSFT sss",
    "WORSE fuu",
  ]);
  expect(await allPages(call, "getMatrix", lanes, 1)).toEqual(matrix.items);
  const keys = async (query) => (await call("getMatrix", { ...lanes, query })).items.map(({ key }) => key);
  expect(await keys({ q: "s", state: "failed" })).toEqual(["WORSE"]);
  expect(await keys({ stage: "ticker.load", cell: "upstream_failed" })).toEqual(["BAD", "WORSE"]);
  expect(await keys({ stage: "ticker.load", cell: "failed" })).toEqual([]);

  const { items: tasks } = await call("listTasks", { run_id });
  expect(tasks).toHaveLength(18);
  expect(await allPages(call, "listTasks", { run_id }, 3)).toEqual(tasks);
  expect((await call("listTasks", { run_id, query: { lane: 1 } })).items.map(({ key }) => key)).toEqual(
    Array(4).fill("BAD"),
  );
  for (const { task_id, map_index, state } of tasks)
    expect(await call("getTask", { run_id, task_id, map_index })).toMatchObject({ state, waiting: null });
  expect((await call("listRunFailures", { run_id })).items[0]).toMatchObject({
    task_id: "ticker.fetch",
    error: expect.stringContaining("no data for <key>"),
    keys: ["BAD", "WORSE"],
  });
  const { tracks } = await call("getTimeline", { run_id, query: { task_id: "fetch", limit: 3 } });
  expect(tracks).toMatchObject([
    { truncated: true, bars: [{ 1: "AAPL", 2: "s" }, { 1: "BAD", 2: "f" }, {}] },
  ]);
  expect((await call("getRunGraph", { run_id })).lane_groups).toMatchObject([
    { id: "ticker", upstream: ["list"] },
  ]);

  const bad = { run_id, task_id: "ticker.fetch", map_index: 1 };
  expect(await call("getTask", bad)).toMatchObject({
    row: "BAD",
    history: [{ try: 1, state: "failed" }, { try: 2 }],
  });
  const log = async (query) => (await call("getLog", { ...bad, query })).text;
  const whole = await log({ try: 1 });
  expect(whole).toContain("fetching BAD\n");
  expect([await log({ try: 1, offset: 3, length: 4 }), await log({ try: 1, offset: -5 })]).toEqual([
    whole.slice(3, 7),
    whole.slice(-5),
  ]);
  expect(await log({ offset: 1e9 })).toBe("");

  const output = async (task) => (await server.get(`/runs/${run_id}/tasks/${task}/output`)).text;
  expect(await output("ticker.fetch/0")).toBe(`{"symbol":"AAPL","big":${2n ** 70n}}`);
  expect(await output("large/-1")).toBe(`[${2n ** 70n},"${"x".repeat(400_000)}"]`);
  const rendered = async (task_id, map_index) =>
    (await call("getArguments", { run_id, task_id, map_index })).items;
  expect(await rendered("ticker.load", 2)).toMatchObject([
    { name: "op_kwargs", value: { bars: { symbol: "MSFT" }, day: "2026-03-15", password: "$SECRET" } },
  ]);
  const item = tasks.findLast(({ task_id, key }) => task_id === "ticker.parts" && key === "MSFT");
  expect(await rendered("ticker.parts", item.map_index)).toEqual([{ name: "op_kwargs", value: { n: 2 } }]);

  for (const path of [
    "/runs/none",
    `/runs/${run_id}/lanes/list`,
    ...[
      "ticker.fetch/9",
      "ticker.fetch/-1",
      "ticker/-1",
      "list/0",
      "list/-1/output?key=constructor",
      "list/-1/log?try=7",
    ].map((end) => `/runs/${run_id}/tasks/${end}`),
  ])
    expect((await server.get(path)).json.error.code, path).toBe("not_found");

  open("mended");
  expect(
    await call("markRun", { run_id, body: { tasks: ["fetch"], keys: ["WORSE"], as: "skipped" } }),
  ).toEqual({ tasks: 1, reopened: true });
  await server.runEnded(run_id);
  await call("retryRun", { run_id });
  expect((await server.runEnded(run_id)).lane_groups[0].counts).toEqual({ success: 3, skipped: 1 });
  expect(await call("clearRun", { run_id, body: { keys: ["AAPL"], tasks: ["load"] } })).toEqual({
    tasks: 1,
    reopened: true,
  });
  await server.runEnded(run_id);
  expect((await call("getTask", { run_id, task_id: "ticker.load", map_index: 0 })).history).toHaveLength(2);
  expect((await call("listAudit")).items.map(({ actor, action }) => `${actor} ${action}`)).toEqual([
    "admin clear",
    "admin retry",
    "admin mark",
    "admin trigger",
  ]);
});

test("a live run says why each task waits, and is followed by its log and by events", async () => {
  const { server, call, trigger, open } = await serve({
    "dagfleet.config.yml": "pools: { db: 1 }\nrate_limits: { api: 5/h }",
    "dags/live.yml": `
live:
  max_active_runs: 1
  tasks:
    slow: { run: 'echo first; ${untilFile("more")}; echo second', pool: db, priority_weight: 9, rate_limit: api }
    pooled: { run: "true", pool: db }
    after: { run: "true", dependencies: [slow] }
    again: { run: "false", retries: 1, retry_delay: 1h }
    each: { run: '${untilFile("never")}', for_each: { rows: [a, b], max_active: 1 } }
past:
  default_args: { depends_on_past: true }
  tasks:
    only: { run: "false" }
`,
  });
  const events = reading(await server.fetch("/api/v1/events"));
  expect(await events.until(/\n\n/)).toBe(
    'event: change\ndata: {"all":true,"dags":[],"runs":[],"trouble":null}\n\n',
  );
  const run_id = await trigger("live");
  const queued = await trigger("live");
  const waiting = async (task, run = run_id) => (await server.get(`/runs/${run}/tasks/${task}`)).json.waiting;
  await server.until(`/runs/${run_id}`, ({ counts }) => counts.running === 2 && counts.up_for_retry === 1);

  expect(await waiting("slow/-1")).toBeNull();
  expect(await waiting("pooled/-1")).toEqual({
    reason: "capacity",
    message: 'It waits for a slot in the pool "db".',
  });
  expect(await waiting("after/-1")).toMatchObject({ reason: "upstream", upstream: ["slow"] });
  expect(await waiting("again/-1")).toMatchObject({ reason: "retry", until: expect.any(String) });
  expect(await waiting("each/1")).toMatchObject({ reason: "lane" });
  expect(await waiting("each/-1", queued)).toMatchObject({ reason: "run_queued" });
  expect(
    (await call("listTasks", { run_id, query: { state: "pending" } })).items
      .map(({ task_id }) => task_id)
      .sort(),
  ).toEqual(["after", "each", "pooled"]);
  expect((await call("listPools")).items).toEqual([{ name: "db", slots: 1, used: 1, waiting: 1 }]);
  expect((await call("listRateLimits")).items).toMatchObject([
    { name: "api", count: 5, period_s: 3600, used: 1 },
  ]);
  expect((await call("listWorkers")).items).toMatchObject([{ kind: "local", slots: 32, running: 2 }]);

  const before = await trigger("past", { logical_date: "2026-01-01" });
  await server.runEnded(before);
  const held = await trigger("past", { logical_date: "2026-01-02" });
  await server.until(`/runs/${held}`, ({ state }) => state === "running");
  expect(await waiting("only/-1", held)).toMatchObject({ reason: "past", run_id: before });

  const fresh = reading(await server.fetch("/api/v1/events"));
  await fresh.until(/\n\n/);
  const log = reading(await server.fetch(`/api/v1/runs/${run_id}/tasks/slow/-1/log?follow=true`));
  expect(await log.until(/first\n/)).not.toMatch(/^second/m);
  open("more");
  expect(await log.toEnd()).toMatch(/^first\nsecond$/m);
  await fresh.until(`"runs":\\["${run_id}"\\]`);

  expect(await call("cancelRun", { run_id })).toEqual({ cancelled: true });
  expect(await call("cancelRun", { run_id })).toEqual({ cancelled: false });
  await Promise.all([events.close(), fresh.close()]);
  const metrics = () => server.fetch("/metrics").then((response) => response.text());
  await expect.poll(metrics, { timeout: 30_000 }).toContain("dagfleet_open_streams 0");
  expect(await metrics()).toContain('dagfleet_run_duration_seconds_count{state="failed"} 2');
  expect(await metrics()).toContain('route="/api/v1/runs/:run_id/cancel",status="2xx"');
  expect(await metrics()).not.toContain(run_id);
});
