import { readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runDag } from "../../src/testing/index.js";
import { LINES, parquetOf } from "../examples/exports.js";
import { installedProject } from "../examples/project.js";
import { startPostgres, startS3 } from "../support/services.js";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let s3: Awaited<ReturnType<typeof startS3>>;
beforeAll(async () => {
  postgres = await startPostgres();
  s3 = await startS3(["acme-exports", "globex-exports", "initech-exports"]);
});
afterAll(() => Promise.all([postgres?.stop(), s3?.stop()]));

const salesOf = async (schema) =>
  (
    await postgres.query(
      `select day::text, product, orders, revenue from ${schema}.daily_sales order by 1, 2`,
    )
  ).map(Object.values);

test("clients that run at once each load their own export into their own schema", async () => {
  await s3.put("acme-exports", "acme_order_lines/2025-03-14.parquet", parquetOf(LINES));
  await s3.put("globex-exports", "order_lines/2025-03-14.parquet", parquetOf([[1, "ink", "paid", 2, 3, 1]]));
  await s3.put("initech-exports", "sales_lines/2025-03-14.parquet", parquetOf([[1, "pen", "paid", 1, 9, 1]]));
  const project = installedProject("clients").withEnv({
    AIRFLOW_CONN_WAREHOUSE: postgres.url,
    AIRFLOW_CONN_AWS_DEFAULT: s3.connection,
  });
  const { json } = await project.run("run", "etl_*", "--logical-date", "2025-03-14T05:00:00Z", "--json");
  expect(json.map(({ state }) => state)).toEqual(["success", "success", "success"]);
  expect(new Set(json.map(({ tasks }) => tasks[0].return_value.file)).size).toBe(3);
  expect(readdirSync(project.path("extracts"))).toEqual([]);
  expect(await salesOf("acme")).toEqual([
    ["2025-03-14", `Bob's "mug"; --`, 1, "15.00"],
    ["2025-03-14", "tea", 2, "1.31"],
  ]);
  expect(await salesOf("globex")).toEqual([["2025-03-14", "ink", 1, "6.00"]]);
  expect(await salesOf("initech_reporting")).toEqual([["2025-03-14", "pen", 1, "9.00"]]);
});

test("a day that runs again is replaced, and a schema takes no second client", async () => {
  const project = installedProject("clients");
  const row = {
    source_table: `it's "odd"`,
    destination_schema: "order",
    bucket: "acme-exports",
    schedule: "@daily",
  };
  project.write({ "dags/clients.yml": JSON.stringify({ first: row, copied: row }) });
  const connections = { warehouse: postgres.url, aws_default: s3.connection };
  const run = (dagId, logicalDate) => runDag(project.path("dags"), dagId, { connections, logicalDate });
  for (const [day, product] of [
    ["2025-03-14", "ink"],
    ["2025-03-15", "pen"],
    ["2025-03-15", "cap"],
  ]) {
    await s3.put(
      row.bucket,
      `${row.source_table}/${day}.parquet`,
      parquetOf([[1, product, "paid", 1, 1, 1]]),
    );
    expect((await run("etl_first", day)).state).toBe("success");
  }
  expect((await run("etl_copied", "2025-03-15")).task("load").error).toContain("holds the data of first");
  const missing = (await run("etl_first", "2025-03-16")).task("extract");
  expect(missing).toMatchObject({ tries: 3, error: expect.stringContaining("2025-03-16.parquet") });
  expect(await salesOf('"order"')).toEqual([
    ["2025-03-14", "ink", 1, "1.00"],
    ["2025-03-15", "cap", 1, "1.00"],
  ]);
});
