import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { exportOf } from "../../export/support.js";
import { cleanEnv } from "../../support/cli.js";
import { scratchFolder } from "../../support/scratch-folder.js";

export const inRepo = (file) => fileURLToPath(new URL(`../../../${file}`, import.meta.url));
export const isCollector = (id) => /__(rows|lanes|passed)$/.test(id);

/** Exports a folder that must have no errors. */
export async function exported(dags, options) {
  const result = await exportOf(dags, options);
  expect(result.errors, dags).toEqual([]);
  return { ...result, folder: result.write() };
}

/** Gives each job to `drive.py`, all in one Airflow process. EXPORT_LOG names a file for Airflow's output. */
export async function inAirflow(major, jobs, env = {}) {
  const python = process.env[`EXPORT_AIRFLOW_${major}_PYTHON`];
  if (!python) throw new Error("Run: source .ci/install/41-airflow-export.sh");
  const home = scratchFolder({ "jobs.json": JSON.stringify(jobs) });
  const logFile = process.env.EXPORT_LOG ?? path.join(home, "log");
  const log = openSync(logFile, "w");
  const child = spawn(python, [inRepo("test/integration/export/drive.py"), "jobs.json", "results.json"], {
    cwd: home,
    stdio: ["ignore", log, log],
    timeout: 850_000,
    env: cleanEnv({
      AIRFLOW_HOME: home,
      AIRFLOW__CORE__LOAD_EXAMPLES: "False",
      AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "300",
      ...env,
    }),
  });
  const [status] = await once(child, "close");
  if (status !== 0)
    throw new Error(`Airflow ended with ${status}:\n${readFileSync(logFile, "utf8").slice(-4000)}`);
  return JSON.parse(readFileSync(path.join(home, "results.json"), "utf8"));
}
