import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { newTaskRecord, noChanges } from "../../src/model/records.js";
import { openStore } from "../../src/project/open-store.js";
import { serverSettings } from "../../src/project/server-settings.js";
import { loadSettings } from "../../src/project/settings.js";
import { engineOptions } from "../../src/project/with-engine.js";
import { Callers } from "../../src/server/access/callers.js";
import { Guard } from "../../src/server/access/guard.js";
import { createApp } from "../../src/server/app.js";
import { ChangeFeed } from "../../src/server/change-feed.js";
import { mountUi } from "../../src/server/ui.js";
import { requireDags, selectDags } from "../../src/service/select.js";
import { Service } from "../../src/service/service.js";
import { scratchFolder } from "../support/scratch-folder.js";

const QUIET = { info() {}, warn() {}, error() {} };
const EMPTY = "operator: airflow.operators.empty.EmptyOperator";

/** The app in this process, where a test can put its service into a state that is hard to bring about. */
async function inProcess() {
  const folder = scratchFolder({
    "dags/one.yml": `one:\n  tasks:\n    a: { ${EMPTY} }\n    b: { ${EMPTY} }\n`,
  });
  const settings = loadSettings({}, {}, folder);
  const store = await openStore(settings);
  const service = await Service.start(settings, engineOptions(settings, store), QUIET);
  const { leader } = service;
  onTestFinished(async () => {
    service.leader = leader;
    await service.stop();
    await store.close();
  });
  const { hono } = createApp(service, serverSettings({}, {}, {}), "token");
  const ask = (method, path) =>
    hono.request(path, { method, headers: { host: "localhost", authorization: "Bearer token" } });
  return { service, store, hono, ask };
}

test("a route with no role is closed even to an admin, and trouble stops writes but not reads", async () => {
  const { service, hono, ask } = await inProcess();
  hono.post("/api/v1/forgotten", (c) => c.text("open"));
  expect((await ask("POST", "/api/v1/forgotten")).status).toBe(403);

  service.trouble = "No new work can start: the database cannot be written (disk full).";
  const health = await ask("GET", "/healthz");
  expect([health.status, await health.json()]).toEqual([503, { status: "trouble", role: "leader" }]);
  const write = await ask("POST", "/api/v1/dags/one/runs");
  expect([write.status, await write.json()]).toEqual([
    503,
    { error: { code: "unavailable", message: service.trouble } },
  ]);
  expect(await (await ask("GET", "/api/v1/overview")).json()).toMatchObject({
    trouble: service.trouble,
    lone_dags: 1,
  });
  expect(await (await ask("GET", "/metrics")).text()).toContain("dagfleet_trouble 1");
});

test("a reader that falls behind gets one event", async () => {
  const { service } = await inProcess();
  const feed = new ChangeFeed(service);
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const changes = feed.changes(leaving.signal);
  const next = async () => (await changes.next()).value;
  await next();
  for (let count = 0; count < 10_000; count++) feed.note("one", "run");
  expect(await next()).toEqual({ all: false, dags: ["one"], runs: ["run"], trouble: null });
  for (let count = 0; count < 10_000; count++) feed.note("one", `run ${count}`);
  expect(await next()).toEqual({ all: true, dags: [], runs: [], trouble: null });
});

test("a run larger than one query is counted and listed whole", async () => {
  const { service, store, ask } = await inProcess();
  const { dag, version } = service.catalog.dags.get("one");
  const [run] = await service.leader.engine.createRuns([{ dag, version }]);
  await service.leader.engine.whenEnded(run.id);
  const records = Array.from({ length: 17_000 }, (_, index) => ({
    ...newTaskRecord(index % 2 ? "a" : "b", index, -1, null, index),
    state: index % 10 === 3 ? "failed" : "success",
  }));
  await store.transaction((writing) =>
    writing.write([[run.serial, { ...noChanges(), tasks: new Set(records) }]]),
  );
  const get = async (path) => (await ask("GET", `/api/v1/runs/${run.id}${path}`)).json();
  expect((await get("")).counts).toEqual({ success: 15_302, failed: 1700 });
  const failed = records.filter(({ state }) => state === "failed").map(({ mapIndex }) => mapIndex);
  expect((await get("/tasks?state=failed&limit=2000")).items.map(({ map_index }) => map_index)).toEqual(
    failed,
  );
});

test("the UI's files are served from their folder alone, and any other path is one of its views", async () => {
  const folder = scratchFolder({
    "ui/index.html": "page",
    "ui/assets/app-1.js": "code",
    "secret.txt": "secret",
  });
  const hono = new Hono();
  const callers = new Callers(undefined, "token");
  const guard = new Guard(callers);
  mountUi(hono.use(guard.check), guard, callers, undefined, `${folder}/ui`);
  for (const path of ["/", "/dags/a.b", "/..%2fsecret.txt", "/%2e%2e/secret.txt"]) {
    const response = await hono.request(path);
    expect([await response.text(), response.headers.get("content-type")], path).toEqual([
      "page",
      "text/html; charset=utf-8",
    ]);
  }
  const asset = await hono.request("/assets/app-1.js");
  expect([await asset.text(), asset.headers.get("cache-control")]).toEqual([
    "code",
    expect.stringContaining("immutable"),
  ]);
  expect((await hono.request("/assets/gone.js")).status).toBe(404);
});

test("a selection narrows by each part, names a slip, and gives up on a glob that would never end", () => {
  const member = (key, row) => ({
    dag: { id: `t_${key}`, tags: ["daily"], fleet: { template: "t_*", key, row } },
  });
  const dags = [
    member("a", { Region: "EU", size: 1 }),
    member("b", { Region: "us", size: 2 }),
    member("c", "c"),
    { dag: { id: "x".repeat(200), tags: [] } },
  ];
  const picked = (selector) => selectDags(dags, selector).map(({ dag }) => dag.fleet?.key ?? "lone");
  expect(picked({ ids: ["t_a"], globs: ["x*"] })).toEqual(["a", "lone"]);
  expect(
    picked({
      fleet: "t_b",
      rows: [
        ["region", "eu"],
        ["region", "US"],
        ["size", "2"],
      ],
    }),
  ).toEqual(["b"]);
  expect(picked({ rows: [["key", "c"]], tags: ["daily"] })).toEqual(["c"]);
  expect([picked({ ids: [] }), picked({ globs: [] })]).toEqual([[], []]);
  expect(() => requireDags(dags, { rows: [["regoin", "eu"]] })).toThrow(
    'There is no column "regoin". Did you mean "region"?',
  );
  expect(() => picked({ globs: [`${"*x".repeat(30)}y`] })).toThrow("use fewer wildcards");
});
