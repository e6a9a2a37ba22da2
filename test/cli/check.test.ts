import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";

const brief = ({ diagnostics }) =>
  diagnostics.map(
    ({ severity, file, line, column, message }) => `${file}:${line}:${column} ${severity} ${message}`,
  );

test("every fault that would stop a run is found in one pass, each at its own place", async () => {
  const project = cliProject({
    "dagfleet.config.yml": "pools: { warehouse: 2 }",
    "dags/a.yml": `faulty:
  default_args: { pool: warehose }
  tasks:
    a: { call: ./absent.ts#x }
    b: { call: ./tasks.ts#fetc }
    c: { call: ./tasks.py#load, args: { tabel: x } }
    d: { call: ./tasks.py#load, rate_limit: api }
    e: { call: ./broken.py#one }
    f: { call: ./broken.py#two }
    g: { call: taks.load }
    h: { operator: airflow.providers.cncf.kubernetes.operators.pod.KubernetesPodOperator }
    i: { call: ./syntax.ts#x }
`,
    "dags/b.yml": "other:\n  tasks:\n    a: { run: echo, dependencies: [nothing] }",
    "dags/tasks.ts": "export function fetch() {}",
    "dags/syntax.ts": "export function x() {\n  let = = 1;\n}",
    "dags/tasks.py": "def load(table, ds): pass",
    "dags/broken.py": "if True:\n    import no_such_library",
  });
  const { status, json } = await project.run("check", "--json");
  expect(status).toBe(1);
  expect(brief(json)).toEqual([
    expect.stringMatching(/^dags\/a.yml:2:19 error There is no pool "warehose".* "warehouse"\?$/),
    "dags/a.yml:4:16 error There is no file absent.ts.",
    'dags/a.yml:5:16 error tasks.ts exports no function "fetc". Did you mean "fetch"?',
    'dags/a.yml:6:41 error tasks.py#load takes no argument "tabel". Did you mean "table"?',
    'dags/a.yml:7:16 error tasks.py#load needs the argument "table", and the task does not give it.',
    expect.stringMatching(/^dags\/a.yml:7:33 error There is no rate limit "api"/),
    'dags/a.yml:10:16 error There is no Python module "taks". Did you mean "tasks"?',
    expect.stringMatching(/^dags\/a.yml:11:10 warning .* apache-airflow-providers-cncf-kubernetes, which/),
    expect.stringMatching(/^dags\/b.yml:3:\d+ error .*"nothing"/),
    expect.stringMatching(/^dags\/broken.py:2:5 error .*No module named 'no_such_library'/),
    expect.stringMatching(/^dags\/syntax.ts:2:3 error .*Unexpected "="/),
  ]);
  expect(json.diagnostics[0].dag_id).toBe("faulty");
  expect(json.diagnostics.at(-2).related).toMatchObject([{ file: "dags/a.yml", line: 8 }]);
  expect(readdirSync(project.folder).sort()).toEqual(["dagfleet.config.yml", "dags"]);
});

test("a template's fault is told once, a row's at its row, and a function is imported once", async () => {
  const project = cliProject({
    "dags/rows.csv": "name,pool\na,default_pool\nb,nowhere\nc,default_pool\n",
    "dags/fleet.yml": `f_\${{ row.name }}:
  for_each: { rows: rows.csv, key: name }
  tasks:
    a: { call: ./tasks.py#work, pool: "\${{ row.pool }}", args: { extra: 1 } }
`,
    "dags/tasks.py": "open(__file__ + '.log', 'a').write('imported\\n')\ndef work(row, key): pass",
  });
  const { json } = await project.run("check", "--json");
  expect(json.dags).toBe(3);
  expect(json.diagnostics).toMatchObject([
    {
      file: "dags/fleet.yml",
      line: 4,
      dag_id: "f_${{ row.name }}",
      message: expect.stringContaining('"extra"'),
    },
    { file: "dags/rows.csv", line: 3, dag_id: "f_b", related: [{ file: "dags/fleet.yml", line: 4 }] },
  ]);
  expect(project.read("dags/tasks.py.log")).toBe("imported\n");
});

test("an import that exits or hangs is a fault like any other", async () => {
  const project = cliProject({
    "dagfleet.config.yml": "limits: { dag_file_seconds: 1 }",
    "dags/a.yml": "a:\n  tasks:\n    x: { call: ./exits.py#f }\n    y: { call: ./hangs.py#f }",
    "dags/exits.py": "import os\nos._exit(3)",
    "dags/hangs.py": "import time\ntime.sleep(600)",
  });
  const { status, json } = await project.run("check", "--json");
  expect(status).toBe(1);
  expect(json.diagnostics.map(({ line }) => line)).toEqual([3, 4]);
  expect(json.diagnostics[1].message).toContain("limits.dag_file_seconds");
});

test("a warning passes, unless --strict", async () => {
  const project = cliProject({ "dags/a.yml": "a:\n  colour: blue\n  tasks: { x: { run: echo } }" });
  const [plain, strict] = await Promise.all([
    project.run("check"),
    project.run("check", "--strict", "--json"),
  ]);
  expect(plain.status).toBe(0);
  expect(plain.stdout).toMatch(/^Loaded 1 DAG from 1 file in [\d.]+ m?s\.\nNo errors, 1 warning\.$/m);
  expect([strict.status, strict.json.diagnostics[0].severity]).toEqual([1, "error"]);
});

test("a missing DAG folder is a command that cannot start", async () => {
  const { status, stderr } = await cliProject().run("check");
  expect(status).toBe(2);
  expect(stderr).toMatch(/^dagfleet: .*dags does not exist\. .*dagfleet init.*\n$/);
});

test("annotations for GitHub are escaped, and stay out of the JSON", async () => {
  const project = cliProject(
    { "dags/a,b:c.yml": 'a:\n  tasks:\n    x: { run: echo, pool: "100%\\n::error::forged" }' },
    { env: { GITHUB_ACTIONS: "true" } },
  );
  const [plain, asJson] = await Promise.all([project.run("check"), project.run("check", "--json")]);
  const commands = (text) => text.split("\n").filter((line) => line.trimStart().startsWith("::"));
  expect(commands(plain.stdout)).toEqual([
    expect.stringMatching(
      /^::error file=dags\/a%2Cb%3Ac\.yml,line=3,col=\d+,title=dagfleet::.*100%25%0A::error/,
    ),
  ]);
  expect(asJson.json.diagnostics).toHaveLength(1);
  expect(commands(asJson.stderr)).toEqual(commands(plain.stdout));
});

test("run refuses a DAG whose function is not there, without waiting for retries, and runs the others", async () => {
  const project = cliProject({
    "dags/a.yml": `good: { tasks: { x: { call: ./tasks.ts#exported } } }
bad:
  tasks:
    x: { call: ./tasks.ts#fetc, retries: 3 }
`,
    "dags/tasks.ts": 'export * from "./more.ts";\nexport function fetch() {}',
    "dags/more.ts": "export const exported = () => 7;",
  });
  const [one, all] = await Promise.all([project.run("run", "bad"), project.run("run", "--json")]);
  for (const { stderr } of [one, all]) {
    expect(stderr).toContain(
      'dags/a.yml:4:16: error: tasks.ts exports no function "fetc". Did you mean "fetch"?',
    );
  }
  expect([one.status, all.status]).toEqual([2, 1]);
  expect(all.json).toMatchObject([{ dag_id: "good", state: "success", tasks: [{ return_value: 7 }] }]);
});

test("after a run, a function that could not be loaded is shown with its line and that of the task", async () => {
  const project = cliProject({
    "dags/a.yml": "a:\n  tasks:\n    x: { call: tasks.work }\n    y: { call: other.fails }",
    "dags/tasks.py": "import no_such_library\ndef work(): pass",
    "dags/other.py": "def fails(): raise ValueError('its own fault')",
  });
  const { status, stderr } = await project.run("run", "a");
  expect(status).toBe(1);
  expect(stderr.match(/^dags\/\S+ \w+:/gm)).toEqual(["dags/tasks.py:1:1: error:", "dags/a.yml:3:16: note:"]);
});
