import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { allPages, callerOf, untilFile } from "./support.js";

const FLEET = "ticker_${{ row.symbol }}";
const FILES = {
  "dags/defaults.yml": "default_args: { owner: data }\n",
  "dags/tickers.csv": "symbol,region\nAAPL,us\nSAP,eu\nASML,eu\nAA,us\n",
  "dags/tickers.yml": `
${FLEET}:
  for_each: { rows: tickers.csv, key: symbol }
  schedule: "0 6 * * *"
  start_date: 2100-01-01
  tags: [market]
  tasks:
    fetch:
      run: test \${{ row.region }} = us -o -e "$GATES/mended"
`,
  "dags/report.yml": `
report:
  doc_md: "# The report"
  params:
    days: { __type__: airflow.sdk.Param, default: 7, type: integer, minimum: 1 }
  tasks:
    write: { run: '${untilFile("never")}' }
`,
};

async function serve() {
  const project = cliProject(FILES);
  const server = await startServer(project, { env: { GATES: project.folder } });
  return { server, call: callerOf(server) };
}

const idsOf = ({ items }) => items.map(({ dag_id }) => dag_id);

test("DAGs are listed, searched and shown with their source", async () => {
  const { server, call } = await serve();
  const found = async (query) => idsOf(await call("listDags", { query }));
  const all = ["report", "ticker_AA", "ticker_AAPL", "ticker_ASML", "ticker_SAP"];
  expect(idsOf({ items: await allPages(call, "listDags", {}, 2) })).toEqual(all);
  expect(await found({ q: "EU market" })).toEqual(["ticker_ASML", "ticker_SAP"]);
  expect(await found({ q: "s" })).toEqual(["ticker_SAP", "ticker_AA", "ticker_AAPL", "ticker_ASML"]);
  expect(await found({ row: "Region=US", glob: "*L" })).toEqual(["ticker_AAPL"]);
  expect(await found({ in_fleet: false })).toEqual(["report"]);
  expect(await found({ tag: "market", paused: false })).toEqual([]);

  expect(await call("getDag", { dag_id: "report" })).toMatchObject({
    file: "report.yml",
    doc: "# The report",
    params: [{ name: "days", default: 7, required: false, schema: { type: "integer", minimum: 1 } }],
    graph: { tasks: [{ id: "write", owner: "data" }] },
    next_runs: [],
  });
  const dag_id = "ticker_SAP";
  const dag = await call("getDag", { dag_id });
  expect(dag.fleet).toEqual({
    id: FLEET,
    name: "ticker_*",
    key: "SAP",
    row: { symbol: "SAP", region: "eu" },
  });
  expect(dag.next_runs.map(({ run_after }) => run_after)).toEqual(
    [1, 2, 3, 4, 5].map((day) => `2100-01-0${day}T06:00:00.000Z`),
  );

  const source = await call("getSource", { dag_id });
  expect(source).toMatchObject({ is_deployed: true, line: 2 });
  expect(source.files.map(({ file, text }) => [file, text])).toEqual(
    ["tickers.yml", "defaults.yml"].map((file) => [file, FILES[`dags/${file}`]]),
  );
  expect(source.resolved).toContainEqual({
    path: ["default_args", "owner"],
    value: "data",
    origin: { file: "defaults.yml", line: 1 },
  });
  expect(source.resolved.find(({ path }) => path.at(-1) === "run").from_row.origin).toEqual({
    file: "tickers.csv",
    line: 3,
  });

  const { version } = dag;
  expect((await call("listVersions", { dag_id })).items).toMatchObject([{ version, is_current: true }]);
  expect((await call("getVersion", { dag_id, version })).definition.id).toBe(dag_id);
  expect((await server.get(`/dags/report/versions/${version}`)).status).toBe(404);

  const refusal = async (answer) => `${(await answer).status} ${(await answer).json.error.message}`;
  expect(await refusal(server.get("/dags/reprot"))).toBe(
    '404 there is no DAG "reprot". Did you mean "report"?',
  );
  expect(await refusal(server.get("/dags?tags=x"))).toMatch(/^400 .*Did you mean "tag"\?/);
  expect(await refusal(server.get("/dags?limit=0"))).toMatch(/^400 query\.limit/);
  expect(await refusal(server.get("/runs?cursor=abc"))).toMatch(/^400 the cursor/);
  expect(await refusal(server.get("/runs?from=2026-02-30"))).toMatch(/^400 query\.from/);
  expect(await refusal(server.get("/nothing"))).toBe("404 there is no route GET /api/v1/nothing");
  const trigger = (body) => refusal(server.post("/dags/report/runs", body));
  expect(await trigger({ conf: { days: 0 } })).toMatch(
    /^400 report cannot run: the param "days" cannot be 0/,
  );
  expect(await trigger("{conf")).toMatch(/^400 the body is not valid JSON/);
  expect(await trigger("null")).toMatch(/^400 body/);
  expect(await trigger(`{"conf":{"a":${"[".repeat(5000)}${"]".repeat(5000)}}}`)).toMatch(
    /^400 conf is nested/,
  );
  expect(await trigger({ conf: { a: "x".repeat(10 * 2 ** 20) } })).toMatch(/^413 .*limits\.request_bytes/);
  for (const select of [
    {},
    { tags: [] },
    { row: {} },
    { dag_ids: [] },
    { tag: ["market"] },
    { tags: ["markt"] },
  ])
    expect((await server.post("/dags/unpause", { select })).status).toBe(400);
  expect([(await call("listRuns")).items, (await call("listAudit")).items]).toEqual([[], []]);

  const document = await call("getOpenApi");
  expect(document.paths["/runs/{run_id}/retry"].post).toMatchObject({
    operationId: "retryRun",
    "x-role": "operator",
  });
  for (const [name, { type }] of Object.entries(document.components.schemas))
    expect(type ?? "", name).not.toContain("null");
  expect(document.paths["/runs/{run_id}/tasks/{task_id}/{map_index}"].get.parameters[2]).toMatchObject({
    required: true,
    schema: { type: "integer" },
  });
  const parameters = document.paths["/dags"].get.parameters;
  expect(parameters.filter(({ required }) => required)).toEqual([]);
  expect(parameters.find(({ name }) => name === "tag").schema.type).toBe("array");
});

test("a fleet is paused, triggered, retried, backfilled and cancelled by selection", async () => {
  const { server, call } = await serve();
  const bulk = (name, select, more) => call(name, { body: { select, ...more } });
  const settled = () => server.until("/runs?state=queued&state=running", ({ items }) => items.length === 0);
  const heat = async (query) =>
    (await call("listFleetRows", { fleet_id: FLEET, query })).items.map(
      (row) => `${row.key} ${row.recent_runs}`,
    );

  expect(await bulk("unpauseDags", { fleet: FLEET })).toEqual({ selected: 4, changed: 4 });
  expect(await bulk("pauseDags", { row: { region: "eu" }, globs: ["ticker_S*"] })).toEqual({
    selected: 1,
    changed: 1,
  });
  expect(
    (await call("listDags", { query: { paused: false } })).items.map(({ next_run_at }) => next_run_at),
  ).toEqual(Array(3).fill("2100-01-01T06:00:00.000Z"));

  const triggered = await bulk("triggerDags", { all: true }, { conf: { days: 0 } });
  expect([triggered.runs.length, triggered.refused.map(({ dag_id }) => dag_id)]).toEqual([4, ["report"]]);
  await settled();
  const overview = await call("getOverview");
  expect(overview.failures).toMatchObject([{ fleet: FLEET, task_id: "fetch", count: 2, dags: 2 }]);
  expect(overview.fleets).toMatchObject([
    {
      name: "ticker_*",
      schedule: "0 6 * * *",
      dags: 4,
      paused: 1,
      health: { success: 2, failed: 2, none: 0 },
    },
  ]);
  expect([overview.dags.map(({ dag_id }) => dag_id), overview.health.none]).toEqual([["report"], 1]);
  expect((await call("listFleets")).items).toEqual([await call("getFleet", { fleet_id: FLEET })]);
  expect(idsOf(await call("listDags", { query: { last_state: "failed" } }))).toEqual([
    "ticker_ASML",
    "ticker_SAP",
  ]);
  expect(await call("listFleetRows", { fleet_id: FLEET, query: { limit: 1 } })).toMatchObject({
    columns: ["symbol", "region"],
    total: 4,
    items: [{ cells: ["AA", "us"] }],
  });

  server.project.write({ mended: "" });
  const range = { from: "2026-01-01", to: "2026-01-02" };
  const chosen = { dag_ids: ["ticker_SAP", "report"] };
  expect(await bulk("backfillDags", chosen, { ...range, dry_run: true })).toMatchObject({
    runs: 2,
    refused: [{ dag_id: "report" }],
  });
  const twice = await Promise.all([1, 2].map(() => bulk("backfillDags", chosen, range)));
  expect(twice.map(({ runs, already_run }) => [runs, already_run]).sort()).toEqual([
    [0, 2],
    [2, 0],
  ]);
  await settled();
  // Old dates go before the failed run, which still speaks for its DAG.
  expect(await heat()).toEqual(["AA s", "AAPL s", "ASML f", "SAP ssf"]);
  expect(await heat({ runs: 2, dag_id: "ticker_SAP" })).toEqual(["SAP sf"]);
  const grid = await allPages(call, "getGrid", { dag_id: "ticker_SAP" }, 2);
  expect(grid.map(({ type, stages }) => `${type} ${stages[0].state}`)).toEqual([
    "manual failed",
    "backfill success",
    "backfill success",
  ]);
  expect(await allPages(call, "listRuns", { query: { fleet: FLEET, type: "manual" } }, 3)).toHaveLength(4);
  expect((await call("listRuns", { query: { from: "2026-01-02", to: "2026-01-02" } })).items).toHaveLength(1);

  expect((await bulk("retryDags", { dag_ids: ["ticker_SAP", "ticker_AA"] })).runs).toMatchObject([
    { dag_id: "ticker_SAP" },
  ]);
  expect((await bulk("retryDags", { tags: ["market"] }, { since: "2026-01-01" })).runs).toMatchObject([
    { dag_id: "ticker_ASML" },
  ]);
  await settled();
  expect(await heat()).toEqual(["AA s", "AAPL s", "ASML s", "SAP sss"]);

  await bulk("triggerDags", { dag_ids: ["report"] });
  await server.until("/workers", ({ items }) => items[0].running === 1);
  expect((await bulk("cancelDags", { all: true })).runs).toMatchObject([{ dag_id: "report" }]);
  expect((await call("getOverview")).failures).toMatchObject([
    { task_id: null, error: "the run was cancelled" },
  ]);
  expect(
    (await allPages(call, "listAudit", {}, 3)).map(({ action, target }) => `${action} ${target}`).reverse(),
  ).toEqual([
    "unpause 4 DAGs",
    "pause ticker_SAP",
    "trigger 5 DAGs",
    "backfill 2 DAGs",
    "retry 2 DAGs",
    "retry 4 DAGs",
    "trigger report",
    "cancel 5 DAGs",
  ]);
});
