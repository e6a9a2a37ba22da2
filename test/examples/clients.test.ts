import { expect, test } from "vitest";
import { loadDags, runDag } from "../../src/testing/index.js";
import { LINES, parquetOf } from "./exports.js";
import { installedProject } from "./project.js";

function transformed(bytes) {
  const project = installedProject("clients");
  project.write({ "export.parquet": bytes });
  const extract = ({ bucket, key }) => ({ source: `${bucket}/${key}`, file: project.path("export.parquet") });
  return runDag(project.path("dags"), "etl_acme", {
    logicalDate: "2025-03-14T02:00:00Z",
    replace: { extract, load: (args) => args },
  });
}

test("each client has a DAG with its own tag and schedule", async () => {
  const { dags } = await loadDags(installedProject("clients").path("dags"));
  expect(dags.map(({ id, tags }) => [id, ...tags])).toEqual(
    ["acme", "globex", "initech"].map((client) => [`etl_${client}`, client]),
  );
  expect(new Set(dags.map(({ schedule }) => JSON.stringify(schedule))).size).toBe(3);
  expect(dags.filter(({ catchup }) => catchup)).toEqual([]);
  for (const task of dags.flatMap(({ tasks }) => tasks))
    expect(task).toMatchObject({ owner: "data-engineering", retries: 2, retryDelaySeconds: 300 });
});

test("the newest version of each line counts, unless it is cancelled", async () => {
  const run = await transformed(parquetOf(LINES, (name) => name.toUpperCase()));
  expect(run.task("load").result).toEqual({
    client: "acme",
    schema: "acme",
    sales: [
      { product: "tea", orders: 2, units: 4, cents: 131 },
      { product: `Bob's "mug"; --`, orders: 1, units: 2, cents: 1500 },
    ],
  });
});

test.for([
  ["is not a whole Parquet file", parquetOf(LINES).subarray(0, 100)],
  ["has no column status", parquetOf(LINES, (name) => name.replace("status", "state"))],
  ["row 7", parquetOf([...LINES, [4, "tea", "paid", null, 1, 1]])],
])("a bad export loads nothing: %s", async ([reason, bytes]) => {
  const run = await transformed(bytes);
  expect(run.task("transform").error).toContain("acme-exports/acme_order_lines/2025-03-14.parquet");
  expect(run.task("transform").error).toContain(reason);
  expect(run.task("load").state).toBe("upstream_failed");
});
