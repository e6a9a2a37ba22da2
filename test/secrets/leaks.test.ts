import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, cleanEnv, cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";

/** Every secret here has this in it, and no code or config does. */
const MARK = "zq7wk4jx";

const FILES = {
  "dagfleet.config.yml": "variables_file: variables.env",
  "variables.env": `api_key=file-${MARK}-key`,
  "dags/leaky.yml": `
other: {tasks: {t: {operator: empty}}}
leaky:
  tasks:
    nested:
      call: ./tasks.ts#nested
      args: {a: [{b: "{{ conn.stored.password }}", c: "{{ var.value.api_key }}", d: $MY_TOKEN}]}
    reads: {call: ./tasks.py#reads, args: {given: +nested}}
    raises: {call: ./tasks.py#raises}
    skips: {call: ./tasks.ts#skips}
    shell: {run: 'printf %s "\${MY_TOKEN:0:5}"; sleep 0.1; echo "\${MY_TOKEN:5}"'}
    compares: {run: 'test "{{ ti.xcom_pull("shell") }}" = "$MY_TOKEN"', dependencies: [shell]}
    maps: {call: ./tasks.ts#nested, expand: {a: +nested}}
    labelled: {call: ./tasks.py#labelled, expand: {n: [1]}, map_index_template: "{{ label }}"}
    triggers: {operator: trigger_dag, trigger_dag_id: other, conf: {a: "{{ var.value.api_key }}"}}
`,
  "dags/tasks.ts": `
import { SkipTask } from "dagfleet";
export async function nested({ a }, { connection, push }) {
  console.log(a[0], await connection("stored"), process.env.AIRFLOW_CONN_FROM_ENV);
  push("bytes", Buffer.from(a[0].c));
  return a;
}
export async function skips(_, { variables }) {
  throw new SkipTask(await variables.get("api_key"));
}`,
  "dags/tasks.py": `
import json, os
from airflow.hooks.base import BaseHook
from dagfleet import Connection, Variable, get_current_context
def reads(given, conn):
    print(repr(given), json.dumps(given), conn.stored.get_uri())
    return given == [{"b": Connection.get("stored").password, "c": Variable.get("api_key"), "d": os.environ["MY_TOKEN"]}]
def raises():
    raise ValueError("x" * 974 + BaseHook.get_connection("from_env").password)
def labelled(n):
    get_current_context()["label"] = Variable.get("api_key")
`,
};

test("a secret in a log, an error, an argument, a label or an output is nowhere in the state folder or the API", async () => {
  const env = {
    MY_TOKEN: `env-${MARK}-token`,
    AIRFLOW_CONN_FROM_ENV: `http://me:conn-${MARK}%2Fpassword@host`,
  };
  const project = cliProject(FILES, { env });
  const input = JSON.stringify({ conn_type: "postgres", login: "me", password: `stored "${MARK}' é\\` });
  execFileSync(process.execPath, [CLI, "connections", "set", "stored"], {
    cwd: project.folder,
    env: cleanEnv(),
    input,
  });
  const server = await startServer(project);
  const { json: run, stdout, stderr } = await project.run("run", "leaky", "--json");
  const task = (id) => run.tasks.find(({ task_id }) => task_id === id);

  expect(task("nested").return_value).toEqual([{ b: "***", c: "***", d: "***" }]);
  expect(task("reads").return_value).toBe(true);
  expect([task("shell").return_value, task("compares").state]).toEqual(["***", "success"]);
  expect(task("raises").error).toMatch(/x\*\*\* /);
  expect([task("skips").state, task("labelled").key]).toEqual(["skipped", "***"]);
  expect(task("maps").error).toMatch(/mapped over holds a secret/);
  expect(task("triggers").error).toMatch(/cannot hold a secret/);

  const paths = [
    `/runs/${run.run_id}`,
    "/dags/leaky",
    "/audit",
    `/runs/${run.run_id}/tasks/nested/-1/output`,
  ];
  for (const id of ["nested", "reads", "raises", "skips", "shell", "compares", "triggers"])
    paths.push(...["", "/log", "/arguments"].map((part) => `/runs/${run.run_id}/tasks/${id}/-1${part}`));
  const answers = await Promise.all(paths.map((path) => server.get(path)));
  expect(answers.map(({ status }) => status)).toEqual(paths.map(() => 200));
  const shown = [stdout, stderr, ...answers.map(({ text }) => text)].join("\n");
  expect(shown).toContain("postgres://me:***@");
  expect(shown).toContain("set_connection");
  expect(shown).not.toContain(MARK);

  const files = readdirSync(project.path(".dagfleet"), { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile(),
  );
  const leaking = files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(MARK));
  expect(leaking).toEqual([]);
});

test("a task does not inherit the key, and a dagfleet that it calls makes no other", async () => {
  const dag = `d:\n  tasks:\n    t: { run: 'env; node "$CLI" variables set a b', retries: 0 }\n`;
  const project = cliProject({ "dags/d.yml": dag }, { env: { DAGFLEET_SECRET_KEY: MARK, CLI } });
  await project.withEnv({ DAGFLEET_HOME: project.path(".dagfleet") }).run("run", "d");
  const { stdout } = await project.run("logs", "d", "t");
  expect(stdout).not.toContain("DAGFLEET_SECRET_KEY=");
  expect(stdout).toContain("a task does not inherit DAGFLEET_SECRET_KEY");
  expect(readdirSync(project.path(".dagfleet"))).not.toContain("secret.key");
});

test("the commands list, hide, reveal and delete", async () => {
  const project = cliProject({}, { env: { AIRFLOW_VAR_STAGE: "test" } });
  await project.run("variables", "set", "db_password", "hunter2");
  const [list, hidden, revealed] = await Promise.all([
    project.run("variables", "list", "--json"),
    project.run("variables", "get", "db_password"),
    project.run("variables", "get", "db_password", "--reveal"),
  ]);
  expect(list.json).toEqual([
    { name: "stage", source: "environment" },
    { name: "db_password", source: "stored" },
  ]);
  expect([hidden.stdout, revealed.stdout]).toEqual(["***\n", "hunter2\n"]);
  expect((await project.run("variables", "delete", "db_password")).status).toBe(0);
  expect((await project.run("variables", "get", "db_password")).stderr).toMatch(/no variable "db_password"/);
});
