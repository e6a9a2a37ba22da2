import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { dagTable } from "../../src/cli/output/dag-table.js";
import { compileProject } from "../../src/compile/index.js";
import { cliProject } from "../support/cli.js";

const FILES = {
  "dags/defaults.yml": "default_args:\n  owner: data\n  retries: 2\n",
  "dags/rows.csv": "name,table\na,prices\nb,trades\n",
  "dags/fleet.yml": `f_\${{ row.name }}:
  for_each: { rows: rows.csv, key: name }
  tags: [fleet]
  tasks:
    load:
      call: ./tasks.py#load
      args:
        table: \${{ row.table }}
`,
  "dags/sub/lanes.yml": `lanes:
  schedule_interval: "30 2 * * *"
  timezone: America/New_York
  start_date: 2026-01-01
  task_groups:
    ticker: { for_each: { rows: +names, max_active: 20, tolerate_failures: 5% } }
  tasks:
    names: { run: echo }
    get: { task_group_name: ticker, run: echo get }
    put: { task_group_name: ticker, run: echo put, dependencies: [get] }
    end: { run: echo, for_each: { rows: [1, 2] }, dependencies: [ticker], trigger_rule: all_done }
`,
  "dags/tasks.py": "open(__file__ + '.imported', 'w')",
};

test("list gives what compiles, reports the rest on standard error, and imports nothing", async () => {
  const project = cliProject({ ...FILES, "dags/bad.yml": "bad: [" });
  const { status, json, stderr } = await project.run("list", "--json");
  expect(json.map(({ dag_id, file }) => [dag_id, file])).toEqual([
    ["f_a", "fleet.yml"],
    ["f_b", "fleet.yml"],
    ["lanes", "sub/lanes.yml"],
  ]);
  expect(stderr).toMatch(/^dags\/bad.yml:1:\d+: error/m);
  expect(status).toBe(1);
  expect(existsSync(project.path("dags/tasks.py.imported"))).toBe(false);
});

test("a large fleet takes a few lines on a terminal, and a line a DAG in a pipe", async () => {
  const names = Array.from({ length: 500 }, (_, index) => `n${index},t`);
  const project = cliProject({ ...FILES, "dags/rows.csv": ["name,table", ...names].join("\n") });
  const { dags } = await compileProject({ dags: project.path("dags") });
  const paint = (_, text) => text;
  const folded = dagTable(dags, { paint, all: false });
  expect(folded).toHaveLength(14);
  expect(folded[1]).toMatch(/^f_\$\{\{ row.name \}\} {2}500 DAGs from \S+fleet.yml$/);
  expect(folded[2]).toMatch(/^ {2}f_n0 +manual +1 +fleet$/);
  expect(folded[12]).toBe("  and 490 more (--all)");
  expect(dagTable(dags, { paint, all: true })).toHaveLength(502);
});

test("show gives a tree, JSON whose edges join tasks, and Mermaid", async () => {
  const project = cliProject(FILES);
  const [tree, { json }, mermaid] = await Promise.all(
    [[], ["--json"], ["--mermaid"]].map((flags) => project.run("show", "lanes", ...flags)),
  );
  expect(tree.stdout).toContain(`4 tasks
├─ names   run echo                   2 retries
├─ ticker  a lane for each of +names  after names; 20 at once; 5% may fail
│  ├─ get  run echo get               2 retries
│  └─ put  run echo put               after get; 2 retries
└─ end     run echo                   after ticker; all_done; lanes from 2 rows; 20 at once; 2 retries
`);
  expect(json).toMatchObject({ dag_id: "lanes", tags: [], catchup: false, max_active_runs: 16 });
  expect(json.tasks[0]).toMatchObject({
    retries: 2,
    retry_delay_s: 300,
    owner: "data",
    trigger_rule: "all_success",
  });
  expect(json.tasks.map(({ task_id, upstream, mapped }) => [task_id, upstream, mapped])).toEqual([
    ["names", [], false],
    ["ticker.get", ["names"], true],
    ["ticker.put", ["ticker.get"], true],
    ["end", ["ticker.put"], true],
  ]);
  expect(json.tasks[3].trigger_rule).toBe("all_done");
  expect(mermaid.stdout).toBe(`flowchart LR
  n1["names"]
  subgraph n2 ["ticker: a lane for each of +names"]
    n3["get"]
    n4["put"]
  end
  n5[["end: lanes from 2 rows"]]
  n1 --> n2
  n3 --> n4
  n2 -.->|all_done| n5
`);
});

test("show --config says where each value comes from", async () => {
  const { stdout } = await cliProject(FILES).run("show", "f_b", "--config");
  expect(stdout.replace(/ +#/g, " #")).toBe(`f_b: # dags/fleet.yml:1
  default_args:
    owner: data # dags/defaults.yml:2
    retries: 2 # dags/defaults.yml:3
  for_each:
    rows: rows.csv # dags/fleet.yml:2
    key: name # dags/fleet.yml:2
  tags:
    - fleet # dags/fleet.yml:3
  tasks:
    load:
      call: ./tasks.py#load # dags/fleet.yml:6
      args:
        table: trades # dags/fleet.yml:8, with the row at dags/rows.csv:3
`);
});

test("a DAG that is not there gets a suggestion", async () => {
  const { status, stderr } = await cliProject(FILES).run("show", "lanse");
  expect([status, stderr]).toEqual([2, 'dagfleet: there is no DAG "lanse" in dags. Did you mean "lanes"?\n']);
});

test("next lists runs in the schedule's zone, across a clock change", async () => {
  const project = cliProject(FILES);
  const args = ["next", "lanes", "--from", "2026-03-07", "--count", "2"];
  const [{ stdout }, { json }, manual] = await Promise.all([
    project.run(...args),
    project.run(...args, "--json"),
    project.run("next", "f_a", "--json"),
  ]);
  expect(stdout).toMatch(/^Sat 2026-03-07 02:30 EST +2026-03-06 .*\nSun 2026-03-08 03:30 EDT +2026-03-07 /m);
  expect(json[1]).toEqual({
    logical_date: "2026-03-07T07:30:00.000Z",
    data_interval_start: "2026-03-07T07:30:00.000Z",
    data_interval_end: "2026-03-08T07:30:00.000Z",
    run_after: "2026-03-08T07:30:00.000Z",
  });
  expect(manual.json).toEqual([]);
});

test("sync saves a function's rows, and keeps them when it later fails", async () => {
  const project = cliProject({
    "dags/a.yml":
      "c_${{ row }}:\n  for_each: { rows: { call: ./rows.py#clients } }\n  tasks: { x: { run: echo } }",
    "dags/rows.py": "def clients(): return ['acme', 'zeta']",
  });
  const first = await project.run("sync");
  expect([first.status, first.stdout]).toEqual([0, "rows.py#clients  2 rows, changed  dags/a.yml:2\n"]);
  project.write({ "dags/rows.py": "def clients():\n    raise OSError('the database is down')" });
  const second = await project.run("sync", "--json");
  expect([second.status, second.json.sources[0].state]).toEqual([1, "failed"]);
  expect(second.stderr).toMatch(/the database is down[\s\S]*dags\/rows.py:2/);
  expect((await project.run("list", "--json")).json.map(({ dag_id }) => dag_id)).toEqual([
    "c_acme",
    "c_zeta",
  ]);
});
