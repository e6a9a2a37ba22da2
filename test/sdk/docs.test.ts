import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { cleanEnv, cliProject } from "../support/cli.js";
import { examplesIn } from "../support/doc-examples.js";

test("the docs' DAGs run with no node_modules, and the docs' own test of them passes", async () => {
  const project = cliProject(examplesIn("typescript.md", "testing.md"));
  const { json: runs, stderr } = await project.run("run", "*", "--json", "--logical-date", "2026-03-15");

  const lastResults = runs.map(({ dag_id, state, tasks }) => {
    return [dag_id, [state, tasks.findLast((task) => "return_value" in task).return_value]];
  });
  expect(Object.fromEntries(lastResults), stderr).toEqual({
    prices: ["success", "loaded 2 bars for 2026-03-15"],
    kinds: ["success", "3 files"],
    params: ["success", 3650],
    mapping: ["success", 6],
    history: ["success", { bars: 4, failed: [] }],
    ticker_aapl: ["success", { table: "bars_aapl", count: 5 }],
    ticker_msft: ["success", { table: "bars_msft", count: 2 }],
  });

  mkdirSync(project.path("node_modules"));
  symlinkSync(fileURLToPath(new URL("../../", import.meta.url)), project.path("node_modules/dagfleet"));
  const args = ["--test", "--test-reporter=tap", "test/dags.test.mjs"];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: project.folder,
    env: cleanEnv(),
  });
  expect(stdout).toContain("# pass 2\n# fail 0");
});
