import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compileProject } from "../../../src/compile/index.js";
import { changesIn, exportAirflow, writeExport } from "../../../src/export/index.js";
import { scratchFolder } from "../../support/scratch-folder.js";
import { inAirflow } from "../export/airflow.js";

// dag-factory's own example files, with a recording of what it built from them.
const ROOT = join(import.meta.dirname, "../../../../shared/public/dag-factory");
const env = { CONFIG_ROOT_DIR: join(ROOT, "dev/dags"), PWD: ROOT };
const recordings = JSON.parse(readFileSync(join(ROOT, "graphs.json"), "utf8")).filter(
  ({ source }) => !source.startsWith("tests/schedule/"),
);
const options = {
  airflow: 3,
  drop: ["doc-functions", "timetables"],
  include: [],
  maxMapLength: 1024,
  privatePaths: [],
  env,
};

test("dag-factory's own files export, and load in Airflow with the recorded edges", async () => {
  const jobs = [];
  for (const { source, defaults_root, dags: recorded } of recordings) {
    const project = await compileProject({
      dags: join(ROOT, source),
      defaults: join(ROOT, defaults_root),
      env,
    });
    const { files, diagnostics } = await exportAirflow(
      { ...project, dags: project.dags.filter(({ dag }) => dag.id in recorded) },
      options,
    );
    expect
      .soft(
        diagnostics
          .filter(({ severity }) => severity === "error")
          .map(({ line, message }) => `${line}: ${message}`),
        source,
      )
      .toEqual([]);
    const folder = scratchFolder();
    writeExport(folder, files, changesIn(folder, files));
    jobs.push({ folder });
  }
  const loaded = await inAirflow(3, jobs, env);
  recordings.forEach(({ source, dags: recorded }, index) => {
    const { errors, dags } = loaded[index];
    // Some name providers that are not installed.
    const faults = Object.values(errors)
      .map((error) => error.trim().split("\n").at(-1))
      .filter((error) => !error.includes("No module named"));
    expect.soft(faults, source).toEqual([]);
    for (const [id, { tasks }] of Object.entries(dags)) {
      const edges = Object.entries(tasks).map(([task, { upstream }]) => [task, upstream]);
      expect
        .soft(Object.fromEntries(edges), id)
        .toEqual(
          Object.fromEntries(
            Object.entries(recorded[id].tasks).map(([task_id, { upstream }]) => [
              task_id,
              upstream.toSorted(),
            ]),
          ),
        );
    }
  });
  expect(loaded.flatMap(({ dags }) => Object.keys(dags)).length).toBeGreaterThan(40);
});
