import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import AdmZip from "adm-zip";
import { expect, onTestFinished, test, vi } from "vitest";
import { startServer } from "../support/server.js";
import { startPostgres } from "../support/services.js";
import { storedProject } from "./stored-state.js";

const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

test(`keep what ${version} stores`, async () => {
  const folder = join(import.meta.dirname, version);
  mkdirSync(folder);
  const project = storedProject();
  const json = async (...command) => {
    const { status, json, stderr } = await project.run(...command, "--json");
    expect(status, stderr).toBeLessThan(2);
    return json;
  };
  await json("sync");
  await json("connections", "set", "warehouse", "postgres://loader:not-a-real-password@db.example.com/sales");
  await json("variables", "set", "region", "eu");
  const { token } = await json("token", "create", "dashboard", "--role", "viewer");

  const server = await startServer(project);
  await json("unpause", "after_sales");
  const failed = await json("run", "everything", "--conf", '{"size": 4}');
  await json("run", "shop_oslo");
  const afterSales = async () => (await server.get("/runs?dag_id=after_sales")).json.items[0]?.state;
  await vi.waitFor(async () => expect(await afterSales()).toBe("success"), 60_000);
  const { items: dags } = (await server.get("/dags")).json;
  await server.stop();
  const queued = await json("trigger", "shop_lima");

  const printed = [];
  for (const command of [
    ["runs"],
    ["status", failed.run_id],
    ["logs", failed.run_id, "--try", "1"],
    ["connections", "get", "warehouse", "--reveal"],
    ["variables", "get", "region", "--reveal"],
    ["token", "list"],
  ])
    printed.push({ command, json: await json(...command) });
  const paused = Object.fromEntries(dags.map(({ dag_id, paused }) => [dag_id, paused]));
  const facts = { token, failedRun: failed.run_id, queuedRun: queued.run_id, paused, printed };
  writeFileSync(join(folder, "facts.json"), `${JSON.stringify(facts)}\n`);

  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  await json("db", "copy", "--db", postgres.url);
  await json("db", "backup", "backup");
  const zip = new AdmZip();
  zip.addLocalFolder(project.path("backup"), ".dagfleet");
  zip.addFile("postgres.sql", execFileSync("pg_dump", ["--no-owner", postgres.url]));
  zip.writeZip(join(folder, "state.zip"));
});
