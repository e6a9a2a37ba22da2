import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, test } from "vitest";
import { CLI, cleanEnv } from "../support/cli.js";
import { outcomeOf, RUN_CASES } from "../support/conformance.js";

// One state folder for all, which also shows that runs can share it.
const home = mkdtempSync(path.join(tmpdir(), "dagfleet-conformance-"));
afterAll(() => rmSync(home, { recursive: true }));

test.concurrent.for(RUN_CASES)("$name ends as in Airflow", async ({ runArguments, expected }, { expect }) => {
  const { status, stdout } = await new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...runArguments, "--home", home], { env: cleanEnv() }, (error, stdout) =>
      resolve({ status: error?.code ?? 0, stdout }),
    );
  });
  expect(outcomeOf(JSON.parse(stdout))).toEqual(expected);
  expect(status).toBe(expected.state === "success" ? 0 : 1);
});
