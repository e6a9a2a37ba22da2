import { cpSync, readdirSync, rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { createProgram } from "../../../src/cli/program.js";
import { sharedServices, startCluster } from "../../support/cluster.js";
import { outcomeOf, RUN_CASES } from "../../support/conformance.js";

const services = sharedServices();

/** Starting a process for each case would take most of the time. */
async function runHere(args, env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  let printed = "";
  const write = vi.spyOn(process.stdout, "write").mockImplementation((text, written) => {
    printed += text;
    written?.();
    return true;
  });
  await createProgram()
    .parseAsync(args, { from: "user" })
    .finally(() => write.mockRestore());
  const status = process.exitCode;
  process.exitCode = undefined;
  return { status, json: JSON.parse(printed) };
}

// A worker serves one DAG folder, so the cases take turns in it.
test("every run ends as in Airflow, on two workers", async () => {
  const { project, env, worker } = await startCluster(services, { "dags/none.txt": "" });
  await Promise.all([worker(), worker(["--queue", "default,from_file"])]);
  const dags = project.path("dags");
  for (const { name, folder, runArguments, expected } of RUN_CASES) {
    for (const file of readdirSync(dags)) rmSync(`${dags}/${file}`, { recursive: true });
    cpSync(folder, dags, { recursive: true });
    const args = runArguments.map((arg) => (arg === folder ? dags : arg));
    const { json, status } = await runHere([...args, "--home", project.path("home")], env);
    expect.soft(outcomeOf(json), name).toEqual(expected);
    expect.soft(status, name).toBe(expected.state === "success" ? 0 : 1);
  }
});
