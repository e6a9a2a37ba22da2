import { expect, test, vi } from "vitest";
import { openStore } from "../../src/project/open-store.js";
import { cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";

const FILES = {
  "dags/clients.csv": "name,region\nacme,eu\nbolt,us\ncork,eu\n",
  "dags/dags.yml": `
load_\${{ row.name }}:
  for_each: { rows: clients.csv, key: name }
  schedule: "@daily"
  start_date: 2026-01-01
  tasks:
    load: { operator: empty }
manual:
  params:
    size: { __type__: airflow.sdk.Param, default: 1, type: integer, minimum: 1, maximum: 5 }
  tasks:
    work: { run: "echo started; test {{ params.size }} != 5 || sleep 600; test {{ params.size }} != 2" }
    after: { operator: empty, dependencies: [work] }
`,
};

const until = (check) => vi.waitFor(check, { timeout: 60_000 });

test("with no server, a backfill runs here, and a pause or a trigger waits for one", async () => {
  const project = cliProject(FILES);
  const json = async (...args) => (await project.run(...args, "--json")).json;
  const range = ["--row", "region=eu", "--from", "2026-02-01", "--to", "2026-02-02"];
  expect(
    (await json("backfill", ...range, "--dry-run")).map(
      (run) => `${run.dag_id} ${run.logical_date.slice(0, 10)}`,
    ),
  ).toEqual(["load_acme 2026-02-01", "load_acme 2026-02-02", "load_cork 2026-02-01", "load_cork 2026-02-02"]);
  expect((await json("backfill", ...range)).map(({ state }) => state)).toEqual(Array(4).fill("success"));
  await json("unpause", "load_bolt");
  const { run_id } = await json("trigger", "manual");

  const server = await startServer(project);
  await until(async () => {
    const runs = await json("runs", "--state", "success", "--limit", "2");
    expect(runs).toMatchObject([{ dag_id: "load_bolt", type: "scheduled" }, { run_id }]);
  });
  await server.stop();

  expect(await json("db", "backup", "copy")).toEqual({ folder: project.path("copy") });
  expect((await json("db", "backup", "dags/dags.yml")).error).toContain("is not an empty folder");
  expect((await json("db", "prune", "--older-than", "6m")).error).toContain("minutes or months");
  expect(await json("db", "prune", "--older-than", "0s")).toMatchObject({ runs: 2 });
  expect(await json("runs", "--home", "copy")).toHaveLength(6);
  expect((await project.run("logs", run_id, "work", "--home", "copy")).stdout).toBe("started\n");
});

test("with a server up, run, mark and cancel go through it", async () => {
  const project = cliProject({ ...FILES, "other/a.yml": "manual: { tasks: { t: { operator: empty } } }" });
  const server = await startServer(project);
  server.child.kill("SIGHUP");
  const refused = await project.run("trigger", "manual", "--conf", '{"size": 9}');
  expect(refused).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('the param "size" cannot be 9'),
  });
  expect(await project.run("run", "manual", "--dags", "other")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("serves"),
  });

  const failed = await project.run("run", "manual", "--conf", '{"size": 2}');
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("A server is up") });
  const marked = await project.run("mark", "manual", "success", "--task", "work", "--json");
  expect(marked.json).toMatchObject({ state: "success", tasks: [{ tries: 1 }, { state: "success" }] });

  const { run_id } = (await project.run("trigger", "manual", "--conf", '{"size": 5}', "--json")).json;
  expect((await project.run("cancel", "manual", "--json")).json).toEqual([{ run_id }]);
  expect((await project.run("status", run_id, "--json")).json.error).toBe("the run was cancelled");
  expect((await server.get("/audit")).json.items).toMatchObject([
    { action: "cancel", details: { run_ids: [run_id] } },
    { action: "trigger", details: { run_ids: [run_id] } },
    { action: "mark" },
    { action: "run", target: "manual", details: { run_ids: [marked.json.run_id] } },
  ]);
  expect((await server.stop()).status).toBe(0);
});

test("a DAG that is unpaused before any server ran is stored by its path in the folder", async () => {
  const project = cliProject(FILES);
  await project.run("unpause", "manual");
  const store = await openStore({ home: project.path(".dagfleet") });
  expect(await store.dags.list().finally(() => store.close())).toMatchObject([{ file: "dags.yml" }]);
});
