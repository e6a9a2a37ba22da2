import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { RUN_CASES } from "../support/conformance.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { exportFiles, exportOf } from "./support.js";

const fleet = (...names) => ({
  "steps.py": "def load(name): ...",
  "rows.csv": `name\n${names.join("\n")}\n`,
  "a.yml": `
load_\${{ row.name }}:
  for_each: { rows: rows.csv, key: name }
  schedule: 0 6 * * *
  tasks:
    load: { call: ./steps.py#load, args: { name: "\${{ row.name }}" }, retries: 2 }
    done: { operator: empty, dependencies: [load] }`,
});

test("a DAG becomes an ordinary file", async () => {
  const { text } = await exportFiles(fleet("acme"));
  expect(text("dag_load_acme.py")).toContain(`
with DAG(
    dag_id="load_acme",
    schedule=CronTriggerTimetable("0 6 * * *", timezone="UTC"),
    catchup=False,
    is_paused_upon_creation=True,
    max_active_runs=16,
    max_active_tasks=16,
) as dag:
    describe(dag, rows={"row": {"name": "acme"}}, key="acme")

    task_load = PythonOperator(
        task_id="load",
        op_kwargs={"name": "acme"},
        retries=2,
        **calling("steps.py#load", taskflow=True),
    )
    done = EmptyOperator(task_id="done")

    task_load >> done
`);
});

test("a new row adds one file and changes no other, in any folder", async () => {
  const [before, after] = [await exportFiles(fleet("a", "c")), await exportFiles(fleet("c", "b", "a"))];
  expect(after.files.delete("dag_load_b.py")).toBe(true);
  expect(Object.fromEntries(after.files)).toEqual(Object.fromEntries(before.files));
});

test("ids that differ only in case get files of their own", async () => {
  const { files } = await exportFiles({ "a.yml": "a: {tasks: {t: {run: x}}}\nA: {tasks: {t: {run: x}}}" });
  expect(
    new Set([...files.keys()].filter((name) => name.startsWith("dag_")).map((name) => name.toLowerCase()))
      .size,
  ).toBe(2);
});

test.for([
  ["rate-limits", "tasks:\n    t:\n      run: x\n      rate_limit: 5/s", 5],
  ["late-alerts", "schedule: '@daily'\n  late_after: 1h\n  tasks: {t: {run: x}}", 3],
  ["fail-fast", "fail_fast: true\n  tasks: {t: {run: x, trigger_rule: all_done}}", 2],
  ["timetables", "schedule: {__type__: own.Workdays}\n  tasks: {t: {run: x}}", 2],
  ["arguments", "tasks:\n    t: {operator: sql_sensor, conn_id: c, sql: x, database: d}", 3],
  [
    "lane-settings",
    "tasks:\n    t:\n      for_each: {rows: [1]}\n      run: x\n      retries: ${{ row }}",
    6,
  ],
  [
    "doc-functions",
    "doc_md_python_callable_name: f\n  doc_md_python_callable_file: d.py\n  tasks: {t: {run: x}}",
    2,
  ],
])("what Airflow lacks is refused with its line, until --drop %s", async ([what, yaml, line]) => {
  const files = { "a.yml": `a:\n  ${yaml}`, "d.py": "" };
  expect((await exportFiles(files)).errors).toEqual([expect.stringMatching(`^${line}: .*--drop ${what}`)]);
  expect((await exportFiles(files, { drop: [what] })).errors).toEqual([]);
});

test.for([
  [
    /^4: Airflow cannot nest lanes/,
    "task_groups:\n    g: {for_each: {rows: [1], as: o}}\n    h: {parent_group_name: g, for_each: {rows: [1]}}\n  tasks: {t: {run: x, task_group_name: h}}",
  ],
  [
    /^3: Airflow cannot map a task inside lanes/,
    "task_groups: {g: {for_each: {rows: [1]}}}\n  tasks: {t: {operator: bash, expand: {bash_command: [x]}, task_group_name: g}}",
  ],
  [/^2: This makes 3 items.*--max-map-length 3/, "tasks: {t: {run: x, for_each: {rows: [1, 2, 3]}}}"],
  [/^2: This makes 4 items/, "tasks: {t: {call: m.f, expand: {a: [1, 2], b: [1, 2]}}}"],
  [/^4: Airflow maps only over/, "tasks:\n    s: {call: m.f}\n    t: {call: m.f, expand: {a: \"+s['k']\"}}"],
  [
    /^4: A task's result cannot give "timeout"/,
    "tasks:\n    s: {call: m.f}\n    t: {operator: sensor, call: m.f, timeout: +s}",
  ],
  [
    /^2: Airflow takes only JSON as a param, and "day" is not/,
    "params: {day: [2025-01-01]}\n  tasks: {t: {run: x}}",
  ],
  [
    /^2: .* "n" has no default/,
    "params: {n: {__type__: airflow.sdk.Param}}\n  schedule: 1h\n  tasks: {t: {run: x}}",
  ],
  [/^2: Airflow takes a tag of at most 100/, `tags: ${"x".repeat(101)}\n  tasks: {t: {run: x}}`],
  [/^2: Airflow cannot name a pool/, "tasks: {t: {run: x, pool: my pool}}"],
  [/^2: Airflow cannot name a group/, "tasks: {t.u: {run: x, for_each: {rows: [1]}}}"],
  [
    /^2: .* an asset .* postgres:..host.database.schema.table/,
    "tasks: {t: {run: x, outlets: [postgres://db/orders]}}",
  ],
  [
    /^2: The export needs the id "g__rows"/,
    "task_groups: {g: {for_each: {rows: [1]}}, g__rows: {}}\n  tasks: {t: {run: x, task_group_name: g}}",
  ],
  [/^2: There is no file gone.ts/, "tasks: {t: {call: ./gone.ts#f}}"],
])("refuses %s", async ([message, yaml]) => {
  const { errors } = await exportFiles({ "a.yml": `a:\n  ${yaml}` }, { maxMapLength: 2 });
  expect(errors).toEqual([expect.stringMatching(message)]);
});

test.for([
  ["branch_unchosen_mapped", /even when the branch does not choose it/],
  ["map_xcom_pull_shape", /gives that result, not a list/],
  ["rule_all_success_skip_first", /whichever ends first/],
])("warns where Airflow ends %s otherwise", async ([name, warning]) => {
  const { warnings } = await exportOf(RUN_CASES.find((one) => one.name === name).folder);
  expect(warnings).toContainEqual(expect.stringMatching(warning));
});

test.for([
  ["0 * * * 1", "America/New_York", 1],
  ["0 * * * *", "Australia/Lord_Howe", 1],
  ["0 * * * *", "America/New_York", 0],
  ["0 * * * 1", "Asia/Tokyo", 0],
])("%s in %s gets %i warnings about the clocks", async ([cron, zone, count]) => {
  const { warnings } = await exportFiles({
    "a.yml": `a: {schedule: "${cron}", timezone: ${zone}, tasks: {t: {run: x}}}`,
  });
  expect(warnings.filter((one) => one.includes("clocks change"))).toHaveLength(count);
});

test("Airflow 2 is not given a start date that would become a run's date", async () => {
  const files = { "a.yml": "a: {schedule: '@once', tasks: {t: {run: x}}}" };
  expect((await exportFiles(files, { airflow: 2 })).errors).toEqual([expect.stringMatching(/start_date/)]);
  expect((await exportFiles(files)).errors).toEqual([]);
});

test("warns that a lane depends on the past of every lane", async () => {
  const { warnings } = await exportFiles({
    "a.yml": "a: {tasks: {t: {run: x, for_each: {rows: [1]}, depends_on_past: true}}}",
  });
  expect(warnings).toEqual([expect.stringMatching(/every lane of the run before/)]);
});

test("a doc is never taken for the name of a file", async () => {
  const { text } = await exportFiles({ "a.yml": "a: {doc_md: notes.md, tasks: {t: {run: x}}}" });
  expect(text("dag_a.py")).toContain('doc_md="notes.md\\n"');
});

test("what git ignores stays behind, unless it is included", async () => {
  const root = scratchFolder({
    ".gitignore": "local_*\nout/",
    "dags/a.yml": "a: {tasks: {t: {run: cat out/result.csv}}}",
    "dags/kept.py": "",
    "dags/local_settings.py": "",
    "dags/local_wanted.sh": "",
    "dags/out/result.csv": "",
  });
  execFileSync("git", ["init", "-q"], { cwd: root });
  const { files, warnings } = await exportOf(`${root}/dags`, { include: ["local_wanted.sh"] });
  expect([...files.keys()].flatMap((name) => name.split("/dags/")[1] ?? [])).toEqual([
    "kept.py",
    "local_wanted.sh",
  ]);
  expect(warnings).toEqual([expect.stringContaining("local_settings.py, out/result.csv")]);
});

test("no secret is written", async () => {
  const env = { API_TOKEN: "hunter2hunter2" };
  const { files, warnings, errors } = await exportFiles(
    {
      "a.yml": "a: {tasks: {t: {call: ./t.py#f, args: {token: $API_TOKEN, table: data.csv}}}}",
      "t.py": "open('credentials.json'), open('.env')",
      "data.csv": "a",
      "other.csv": "a",
      "credentials.json": "{}",
      ".env": "A=1",
    },
    { env },
  );
  expect(errors).toEqual([]);
  expect([...files.values()].filter(({ content }) => String(content).includes(env.API_TOKEN))).toEqual([]);
  expect([...files.keys()].filter((name) => name.includes("/dags/")).sort()).toEqual([
    "dagfleet_project/dags/data.csv",
    "dagfleet_project/dags/t.py",
  ]);
  expect(warnings).toEqual([expect.stringMatching(/credentials.json, other.csv.*--include/)]);

  const baked = await exportFiles({ "a.yml": "a: {tasks: {t: {run: echo hunter2hunter2}}}" }, { env });
  expect(baked.errors).toEqual([expect.stringMatching(/would hold the secret in API_TOKEN/)]);
  const copied = await exportFiles(
    { "a.yml": "a: {tasks: {t: {run: x}}}", "a.py": "hunter2hunter2" },
    { env },
  );
  expect(copied.errors).toEqual([expect.stringMatching(/this file would hold the secret in API_TOKEN/)]);
});

test("a test database's password does not stop an export", async () => {
  const env = { PGPASSWORD: "postgres", POSTGRES_PASSWORD: "dagfleet" };
  const { errors } = await exportFiles({ "a.yml": "a: {tasks: {t: {operator: postgres, sql: x}}}" }, { env });
  expect(errors).toEqual([]);
});

test("bundles hold their packages, and nothing of the folder that they were made in", async () => {
  const project = {
    "a.yml": "a: {tasks: {t: {call: ./lib/t.ts#f}}}",
    "lib/t.ts": `import { SkipTask } from "dagfleet"; import pad from "pad"; export const f = () => [pad, SkipTask, import.meta.url];`,
    "node_modules/pad/index.js": "module.exports = 'from the package';",
  };
  const [one, other] = [await exportFiles(project), await exportFiles(project)];
  expect(one.text("dagfleet_project/dags/lib/t.ts.mjs")).toMatch(
    /\.\.\/\.\.\/\.\.\/dagfleet_airflow\/sdk\.mjs/,
  );
  expect(one.text("dagfleet_project/dags/lib/t.ts.mjs")).toContain("from the package");
  expect(Object.fromEntries(one.files)).toEqual(Object.fromEntries(other.files));
  expect([...one.files].filter(([, { content }]) => String(content).includes(process.cwd()))).toEqual([]);
});

test("requirements are read as tools save them, and a line that is left out is named", async () => {
  const text =
    "boto3==1.2 \\\r\n    --hash=sha256:00\r\nown @ git+https://t0ken@example.com/own\r\n-r more.txt\r\n";
  const exported = await exportFiles(
    { "a.yml": "a: {tasks: {t: {run: x}}}", "requirements.txt": Buffer.from(`\ufeff${text}`, "utf16le") },
    { airflow: 2, mwaa: "2.11.2" },
  );
  expect(exported.text("requirements.txt").split("\n").slice(1)).toEqual(["boto3==1.2", ""]);
  expect(exported.warnings).toEqual([expect.stringMatching(/^3: .*left out/), expect.stringMatching(/^4: /)]);
});

test("MWAA gets its constraints, its providers, and Node only when a task needs it", async () => {
  const yaml = "a: {tasks: {t: {operator: postgres, sql: select 1}}}";
  const plain = await exportFiles(
    { "a.yml": yaml, "requirements.txt": "dag-factory==1\nboto3 # S3\n" },
    { airflow: 2, mwaa: "2.11.2" },
  );
  expect(plain.text("requirements.txt").split("\n")).toEqual([
    '--constraint "https://raw.githubusercontent.com/apache/airflow/constraints-2.11.2/constraints-3.12.txt"',
    "apache-airflow-providers-common-sql",
    "apache-airflow-providers-postgres",
    "boto3",
    "",
  ]);
  expect(plain.files.has("startup.sh")).toBe(false);
  const withNode = await exportFiles(
    {
      "a.yml": "a: {tasks: {t: {call: ./t.js#f}}}",
      "t.js": "export const f = () => 1",
      "package.json": '{"dependencies": {"pg": "^8"}}',
    },
    { mwaa: "3.3.1" },
  );
  expect(withNode.text("startup.sh")).toMatch(/dnf install -y nodejs.*npm.* install .*'pg@\^8'/s);
});
