import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, test } from "vitest";
import { CLI, cleanEnv } from "../support/cli.js";
import { outcomeOf, RUN_CASES } from "../support/conformance.js";
import { startPostgres } from "../support/services.js";

const postgres = await startPostgres();
const env = cleanEnv({ DAGFLEET_DB: await postgres.newDatabase(), DAGFLEET_SECRET_KEY: "a key for tests" });
const home = mkdtempSync(path.join(tmpdir(), "dagfleet-conformance-"));
afterAll(async () => {
  await postgres.stop();
  rmSync(home, { recursive: true });
});

test.concurrent.for(RUN_CASES)("$name ends as in Airflow", async ({ runArguments, expected }, { expect }) => {
  const { stdout, stderr } = await new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...runArguments, "--home", home], { env }, (_, stdout, stderr) =>
      resolve({ stdout, stderr }),
    );
  });
  expect(outcomeOf(JSON.parse(stdout)), stderr).toEqual(expected);
});
