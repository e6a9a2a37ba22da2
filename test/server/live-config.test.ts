import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { systemClock } from "../../src/engine/clock.js";
import { withStore } from "../../src/project/open-store.js";
import { loadSettings } from "../../src/project/settings.js";
import { askConfig } from "../../src/service/config-requests.js";
import { Control } from "../../src/service/control.js";
import { FLEET, fleetOver, symbols, tableOf } from "../service/live-config/support.js";
import { cleanEnv, cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { callerOf, reading } from "./support.js";

const dag = (id) => `${id}:\n  tasks:\n    a: { run: "true" }\n`;
const TABLE = `/fleets/${encodeURIComponent(FLEET)}/table`;

async function serve(project, options) {
  const server = await startServer(project.withEnv({ DAGFLEET_SETTLE_TIME: "0.3" }), options);
  const idsOf = ({ items }) => items.map(({ dag_id }) => dag_id);
  return {
    ...server,
    op: callerOf(server),
    ids: async () => idsOf((await server.get("/dags")).json),
    untilIds: (...ids) => server.until("/dags", (page) => String(idsOf(page)) === String(ids)),
  };
}

test("a change is seen however it is made, and wherever the file is", async () => {
  const project = cliProject({
    "one/dags/fleet.yml": fleetOver("../../rows/t.csv"),
    "real/a.csv": tableOf(["A"]),
  });
  const { path, write } = project;
  const relink = (target, link) => {
    symlinkSync(target, path("next"));
    renameSync(path("next"), path(link));
  };
  mkdirSync(path("rows"));
  symlinkSync("../real/a.csv", path("rows/t.csv"));
  symlinkSync("one", path("current"));
  const server = await serve(project, { args: ["--dags", "current/dags"] });
  expect(await server.ids()).toEqual(["t_A"]);

  appendFileSync(path("real/a.csv"), "B\n");
  await server.untilIds("t_A", "t_B");
  write({ "real/a.csv~": tableOf(["C"]) });
  renameSync(path("real/a.csv~"), path("real/a.csv"));
  await server.untilIds("t_C");
  write({ "elsewhere/b.csv": tableOf(["D"]) });
  relink("../elsewhere/b.csv", "rows/t.csv");
  await server.untilIds("t_D");
  write({ "one/dags/new/deep/x.yml": dag("deep") });
  await server.untilIds("deep", "t_D");

  write({ "two/dags/a.yml": dag("second") });
  relink("two", "current");
  await server.untilIds("second");
  rmSync(path("two/dags"), { recursive: true });
  await server.until("/config", ({ errors }) => errors === 1);
  expect(await server.ids()).toEqual(["second"]);
  write({ "two/dags/a.yml": dag("third") });
  await server.untilIds("third");

  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: path("two"),
      env: cleanEnv(),
      stdio: "pipe",
    });
  git("init", "-b", "first");
  git("add", ".");
  git("commit", "-m", "first");
  git("checkout", "-b", "other");
  renameSync(path("two/dags/a.yml"), path("two/dags/b.yml"));
  appendFileSync(path("two/dags/b.yml"), dag("fourth"));
  git("add", ".");
  git("commit", "-m", "other");
  await server.untilIds("fourth", "third");
  git("checkout", "first");
  await server.untilIds("third");
  expect(await server.op("getDag", { dag_id: "third" })).toMatchObject({ file: "a.yml" });
  expect((await server.get("/dags/third/versions")).json.items).toHaveLength(1);

  write({ "dagfleet.config.yml": "parallelism: 2\n" });
  await server.printed(/dagfleet.config.yml has changed, and takes effect only after a restart/);
});

test("what is broken or held stays as it was, across a restart, and history is kept", async () => {
  const relative = "moving:\n  start_date: 2 days\n  tasks:\n    a: { run: 'true' }\n";
  const project = cliProject({
    "dags/fleet.yml": fleetOver("t.csv"),
    "dags/t.csv": tableOf(symbols(10)),
    "dags/a.yml": dag("damaged"),
    "dags/b.yml": relative,
  });
  const first = await serve(project);
  const runs = await Promise.all(
    ["damaged", "t_S9"].map(async (id) => (await first.post(`/dags/${id}/runs`)).json.run_id),
  );
  await Promise.all(runs.map(first.runEnded));
  const events = reading(await first.fetch("/api/v1/events"));
  await events.until(/"all":true/);
  project.write({
    "dags/a.yml": "damaged:\n  tags: [a\n",
    "dags/t.csv": tableOf(["S0"]),
    "dags/b.yml": `# the same\n${relative}`,
  });
  await events.until(/"all":true[\s\S]*"all":true/);
  const before = await first.until("/config", ({ errors, held }) => errors === 1 && held.length === 1);
  await first.printed(/would retire 9 of a fleet's 10 DAGs is held/);
  await first.stop("SIGKILL");

  const server = await serve(project);
  expect(await server.op("getConfig")).toEqual(before);
  expect((await server.op("getConfig", { query: { dag_id: "damaged" } })).diagnostics).toMatchObject([
    {
      file: "a.yml",
      line: 2,
      excerpt: { first_line: 1, lines: ["damaged:", "  tags: [a"] },
      kept: { dag_ids: ["damaged"] },
    },
  ]);
  expect(await server.ids()).toHaveLength(12);
  expect((await server.get("/dags/moving/versions")).json.items).toHaveLength(1);

  const [{ id }] = before.held;
  expect((await project.run("confirm")).stdout).toMatch(
    new RegExp(`retires 9: t_S1, .*\nTo let it through: dagfleet confirm ${id}\n`),
  );
  expect((await server.post("/config/held/other/confirm")).status).toBe(404);
  expect((await project.run("confirm", id)).stdout).toMatch(/^Retired 9 DAGs/);
  expect(await server.ids()).toEqual(["damaged", "moving", "t_S0"]);
  expect(await server.op("getDag", { dag_id: "t_S9" })).toMatchObject({
    retired_at: expect.any(String),
    last_run: { state: "success" },
  });

  // The same change is held again: a confirmation is used only once.
  project.write({ "dags/t.csv": tableOf(symbols(10)) });
  await server.op("reloadConfig");
  project.write({ "dags/t.csv": tableOf(["S0"]) });
  expect((await server.op("reloadConfig")).held).toMatchObject([{ id }]);
  expect(await server.op("confirmChange", { change_id: id })).toEqual({ fleet_id: FLEET, retired: 9 });
  expect(
    (await server.get("/audit?action=confirm")).json.items.map(({ actor }) => actor.slice(0, 4)),
  ).toEqual(["admi", "cli:"]);
});

test("a function's rows are refreshed, and kept when it fails", async () => {
  const code = "import json\n\ndef rows(path):\n    return json.load(open(path))\n";
  const project = cliProject({ "dags/rows.py": code, "rows.json": '["A"]' });
  project.write({
    "dags/fleet.yml": fleetOver(
      `{ call: ./rows.py#rows, args: { path: ${project.path("rows.json")} }, refresh: 1s }`,
    ),
  });
  const server = await serve(project);
  await server.untilIds("t_A");
  project.write({ "rows.json": "oops" });
  await server.until("/config", ({ sources }) => sources[0].state === "failed");
  expect(await server.op("getConfig")).toMatchObject({
    sources: [{ call: "rows.py#rows", fetched_at: expect.any(String) }],
    diagnostics: [{ file: "fleet.yml", line: 3, message: expect.stringMatching(/JSONDecodeError/) }],
  });
  expect(await server.ids()).toEqual(["t_A"]);
  project.write({ "rows.json": '["B"]' });
  await server.untilIds("t_B");
  expect(await server.op("getTable", { fleet_id: FLEET })).toMatchObject({
    writable: false,
    reason: expect.stringMatching(/function/),
  });

  // A call that hangs does not keep the server from stopping.
  project.write({
    "dags/rows.py":
      "import time\n\ndef rows(path):\n    open(path.replace('rows.json', 'dags/x.yml'), 'w').write('x: {}')\n    time.sleep(600)\n",
  });
  await server.untilIds("t_B", "x");
  expect((await server.stop()).status).toBe(0);
});

test("a row editor adds, edits and removes rows, each live when it is answered", async () => {
  const columns =
    '    columns:\n      symbol: { pattern: "^([A-Z]+)+$", description: As traded }\n      size: { type: integer, default: 2 }\n      kind: { enum: [a, b], required: false }\n';
  const project = cliProject({
    "dags/fleet.yml": fleetOver("t.csv", `    where: row.size > 0\n${columns}`).replace(
      /run: .*/,
      'run: printf %s "${{ row.note }}"',
    ),
    "dags/t.csv": "symbol,size,note\nA,,\nOFF,0,\n",
  });
  const [server, created] = await Promise.all([
    serve(project),
    project.run("token", "create", "desk", "--role", "row-editor", "--json"),
  ]);
  const editor = server.as(created.json.token);
  const op = (name, body) => callerOf(editor)(name, { fleet_id: FLEET, body });
  const table = await op("getTable");
  expect(table).toMatchObject({
    source: "csv",
    file: "t.csv",
    writable: true,
    key: "symbol",
    columns: [
      { name: "symbol", description: "As traded", required: true, pattern: "^([A-Z]+)+$" },
      { name: "size", type: "integer", default: "2", required: false },
      { name: "note", type: "string" },
      { name: "kind", enum: ["a", "b"], writable: false },
    ],
    rows: [
      { key: "A", cells: ["A", "", "", ""], dag_id: "t_A" },
      { key: "OFF", line: 3, dag_id: null },
    ],
  });

  const note = '=$(echo ran) `echo ran` "; echo ran; " {{ ds }} ${{ row.size }} $HOME +say\nsecond line';
  const add = { action: "add", values: { symbol: "B", note }, revision: table.revision };
  expect(await op("planRowEdit", add)).toMatchObject({
    added: [{ dag_id: "t_B" }],
    revision: table.revision,
  });
  expect(await server.ids()).toEqual(["t_A"]);
  const answers = await Promise.all([1, 2].map(() => editor.post(`${TABLE}/edits`, add)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect((await editor.post("/dags/t_B/runs")).status).toBe(403);
  const { run_id } = (await server.post("/dags/t_B/runs")).json;
  await server.runEnded(run_id);
  expect((await server.get(`/runs/${run_id}/tasks/say/-1/log`)).text).toContain(note);

  let { revision } = answers.find(({ status }) => status === 200).json;
  const bad = await editor.post(`${TABLE}/edits`, {
    action: "edit",
    key: "A",
    values: { size: "x" },
    revision,
  });
  expect([bad.status, bad.json.error.fields]).toMatchObject([400, [{ path: "body.values.size" }]]);
  const edited = await op("editRow", { action: "edit", key: "A", values: { size: 5 }, revision });
  expect(edited.changed).toMatchObject([
    { dag_id: "t_A", changes: [{ key: "row.size", before: "2", after: "5" }] },
  ]);
  appendFileSync(project.path("dags/t.csv"), "C,1,\n");
  expect(
    (await editor.post(`${TABLE}/edits`, { action: "remove", key: "B", revision: edited.revision })).status,
  ).toBe(409);
  await server.untilIds("t_A", "t_B", "t_C");

  // As a server that does not lead would ask, through the database.
  ({ revision } = await op("getTable"));
  const removal = await withStore(loadSettings({}, {}, project.folder), (store) =>
    askConfig({ store, control: new Control(store, systemClock) }, "editRow", {
      fleet: FLEET,
      action: "remove",
      key: "B",
      revision,
      values: [],
    }),
  );
  expect([removal.removed, await server.ids()]).toEqual([["t_B"], ["t_A", "t_C"]]);
  expect(project.read("dags/t.csv")).toBe("symbol,size,note\nA,5,\nOFF,0,\nC,1,\n");
  expect((await server.get("/audit?actor=desk")).json.items.map(({ action }) => action)).toEqual([
    "edit_row",
    "add_row",
  ]);
});

test("a TypeScript fleet follows its table and what it imports, and its rows can be edited", async () => {
  const project = cliProject({
    "dags/fleet.dag.ts": `import { dag, fleet, shell, text } from "dagfleet";
      import { prefix } from "../names.js";
      export default fleet({ rows: "t.csv", key: "symbol" }, (row) => dag(text\`\${prefix}_\${row.symbol}\`, () => shell("a", "true")));`,
    "names.ts": 'export const prefix = "t";',
    "dags/t.csv": tableOf(["A"]),
  });
  const server = await serve(project);
  const [{ id: fleet_id }] = (await server.op("listFleets")).items;
  const { revision } = await server.op("getTable", { fleet_id });
  await server.op("editRow", { fleet_id, body: { action: "add", values: { symbol: "B" }, revision } });
  expect(await server.ids()).toEqual(["t_A", "t_B"]);
  project.write({ "names.ts": 'export const prefix = "u";' });
  await server.untilIds("u_A", "u_B");
});

test("a change that is confirmed while no server is up goes through at the next start", async () => {
  const project = cliProject({ "dags/fleet.yml": fleetOver(`[${symbols(10)}]`) });
  const first = await serve(project);
  rmSync(project.path("dags/fleet.yml"));
  const { held } = await first.until("/config", ({ held }) => held.length === 1);
  await first.stop();
  expect((await project.run("confirm", held[0].id, "--json")).json).toMatchObject({
    retired: 10,
    deployed: false,
  });
  expect(await (await serve(project)).ids()).toEqual([]);
});

test("a value that makes a pattern take for ever is refused, and the server goes on", async () => {
  const project = cliProject({
    "dags/fleet.yml": fleetOver("t.csv", '    columns: { symbol: { pattern: "^([A-Z]+)+$" } }\n'),
    "dags/t.csv": tableOf(["A"]),
  });
  const server = await serve(project);
  const { revision } = (await server.get(TABLE)).json;
  const { status, json } = await server.post(`${TABLE}/plan`, {
    action: "add",
    values: { symbol: `${"A".repeat(60)}!` },
    revision,
  });
  expect([status, json.error.message]).toEqual([400, expect.stringMatching(/takes too long to match/)]);
  expect((await server.get(TABLE)).json).toMatchObject({ revision });
  appendFileSync(project.path("dags/t.csv"), "B\n");
  await server.untilIds("t_A", "t_B");
});
