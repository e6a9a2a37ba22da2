import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";

const DAG = `
d:
  tasks:
    give: { call: ./f.py#give }
    take: { call: ./f.py#take, args: { secret: +give } }
`;
const FUNCTIONS = `
import os

def give(var):
    return var["value"].get("api_token")

def take(secret):
    assert secret == "hunter" + "2"
    assert "DAGFLEET_OLD_SECRET_KEY" not in os.environ
`;

test("under a new key the secrets open, and with the old one beside it so do earlier outputs", async () => {
  const project = cliProject({ "dags/d.yml": DAG, "dags/f.py": FUNCTIONS });
  await project.run("variables", "set", "api_token", "hunter2");
  await project.run("connections", "set", "api", "https://me:pass@example.test");
  expect((await project.run("run", "d")).status).toBe(0);
  const withOld = project.withEnv({ DAGFLEET_OLD_SECRET_KEY: project.read(".dagfleet/secret.key") });
  expect((await withOld.run("db", "rekey")).stderr).toMatch(/the key is still the one in/);

  rmSync(project.path(".dagfleet/secret.key"));
  const withWrong = project.withEnv({ DAGFLEET_OLD_SECRET_KEY: "wrong" });
  expect((await withWrong.run("db", "rekey")).stderr).toMatch(/Cannot decrypt the connection "api"/);
  expect((await withOld.run("db", "rekey", "--json")).json).toEqual({ connections: 1, variables: 1 });

  expect((await project.run("variables", "get", "api_token", "--reveal")).stdout).toBe("hunter2\n");
  expect((await project.run("clear", "d", "--task", "take")).stdout).toMatch(/Cannot decrypt an output/);
  expect((await withOld.run("retry", "d")).status).toBe(0);

  const inVariable = project.withEnv({ DAGFLEET_SECRET_KEY: "a third key" });
  const second = { DAGFLEET_OLD_SECRET_KEY: project.read(".dagfleet/secret.key") };
  expect((await inVariable.withEnv(second).run("db", "rekey")).status).toBe(0);
  expect((await inVariable.run("variables", "get", "api_token", "--reveal")).stdout).toBe("hunter2\n");
});
