import { cpSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { sharedServices, startCluster } from "../../support/cluster.js";
import { outcomeOf, RUN_CASES } from "../../support/conformance.js";

const services = sharedServices();

// A worker serves one DAG folder, so the cases take turns in it.
test("every run ends as in Airflow, on two workers", async () => {
  const cluster = await startCluster(services, { "dags/none.txt": "" });
  await Promise.all([cluster.worker(), cluster.worker(["--queue", "default,from_file"])]);
  const dags = cluster.project.path("dags");
  for (const { name, folder, runArguments, expected } of RUN_CASES) {
    for (const file of readdirSync(dags)) rmSync(`${dags}/${file}`, { recursive: true });
    cpSync(folder, dags, { recursive: true });
    const { json, status } = await cluster.project.run(
      ...runArguments.map((arg) => (arg === folder ? dags : arg)),
    );
    expect.soft(outcomeOf(json), name).toEqual(expected);
    expect.soft(status, name).toBe(expected.state === "success" ? 0 : 1);
  }
});
