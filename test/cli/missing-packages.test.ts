import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { runTasks } from "../operators/support.js";
import { cliProject } from "../support/cli.js";
import { serveFiles } from "../support/server.js";

const SSH = "airflow.providers.ssh.operators.ssh.SSHOperator";
const FILES = {
  "dags/a.yml": `a:
  tasks:
    first: { run: touch ran }
    remote: { operator: ${SSH}, dependencies: [first] }
    own: { operator: ops.Loader }
    boxed: { decorator: task.kubernetes, python_callable: plain.work }
`,
  "dags/ops.py": "from airflow.providers.apache.hive.hooks.hive import HiveCliHook",
  "dags/plain.py": "def work(): pass",
};
const ADVICE = ["ssh", "apache-hive", "cncf-kubernetes"].map(
  (name) => `-m pip install apache-airflow apache-airflow-providers-${name}`,
);

test("run names the packages that Airflow's operators need, before any task starts", async () => {
  const project = cliProject(FILES);
  const { status, stderr } = await project.run("run", "a");
  expect(status).toBe(2);
  for (const advice of ADVICE) expect(stderr).toContain(advice);
  expect(existsSync(project.path("ran"))).toBe(false);
});

test("a server's config report names them", async () => {
  const server = await serveFiles(FILES);
  const { diagnostics } = (await server.get("/config")).json;
  expect(diagnostics).toMatchObject(
    ADVICE.map((advice, at) => ({
      severity: "warning",
      line: 4 + at,
      hint: expect.stringContaining(advice),
    })),
  );
});

test("a task that starts all the same names them, and is not retried", async () => {
  const ended = await runTasks({ remote: { operator: SSH, retries: 2 } });
  expect(ended.task("remote")).toMatchObject({
    tries: 1,
    error: expect.stringContaining("needs apache-airflow and apache-airflow-providers-ssh"),
  });
});
