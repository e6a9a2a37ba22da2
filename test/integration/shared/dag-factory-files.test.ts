import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compileProject } from "../../../src/compile/index.js";
import { scratchFolder } from "../../support/scratch-folder.js";

// dag-factory's own example files, with a recording of what it built from them.
const ROOT = join(import.meta.dirname, "../../../../shared/public/dag-factory");
const env = { CONFIG_ROOT_DIR: join(ROOT, "dev/dags"), PWD: ROOT };
const recordings = JSON.parse(readFileSync(join(ROOT, "graphs.json"), "utf8"));

/** The files that hold a real fault, with the lines of its errors. */
const FAULTY = {
  "dev/dags/invalid.yaml": [7],
  "tests/fixtures/invalid_yaml.yml": [15],
  "tests/fixtures_without_default_yaml/invalid_dag_factory.yml": [4],
  "dev/dags/datasets/example_config_datasets.yml": [1],
};

/** Some files hold only a schedule. */
function wholeFile(source) {
  if (!source.startsWith("tests/schedule/")) return join(ROOT, source);
  const schedule = readFileSync(join(ROOT, source), "utf8").replace(/^/gm, "  ");
  const text = `schedule_fragment:\n  start_date: 2025-01-01\n  tasks: {only: {operator: empty}}\n${schedule}\n`;
  return join(scratchFolder({ "dag.yml": text }), "dag.yml");
}

test.each(recordings)(
  "$source gives the recorded graphs",
  async ({ source, defaults_root, dags: recorded }) => {
    const { dags } = await compileProject({
      dags: wholeFile(source),
      defaults: join(ROOT, defaults_root),
      env,
    });
    for (const [id, { catchup, max_active_runs, tags, tasks }] of Object.entries(recorded)) {
      const { dag } = dags.find((compiled) => compiled.dag.id === id);
      expect([dag.catchup, dag.maxActiveRuns, dag.tags.toSorted()]).toEqual([
        catchup,
        max_active_runs,
        tags.filter((tag) => tag !== "dagfactory").sort(),
      ]);
      expect(dag.tasks.map((task) => task.id).sort()).toEqual(Object.keys(tasks).sort());
      for (const task of dag.tasks) {
        expect({ ...tasks[task.id], upstream: tasks[task.id].upstream.toSorted() }).toMatchObject({
          upstream: task.upstream,
          trigger_rule: task.triggerRule,
          retries: task.retries ?? 0,
          retry_delay_s: task.retryDelaySeconds,
          owner: task.owner,
          mapped: task.expansion !== undefined,
        });
      }
    }
  },
);

const unrecorded = readdirSync(ROOT, { recursive: true }).filter(
  (file) =>
    /\.ya?ml$/.test(file) &&
    !file.endsWith("defaults.yml") &&
    !recordings.some(({ source }) => source === file),
);

test("27 files did not load there", () => {
  expect(unrecorded).toHaveLength(27);
});

test.each(unrecorded)("%s compiles, or has an error at the line of its fault", async (source) => {
  const defaults = source.startsWith("dev/") ? env.CONFIG_ROOT_DIR : undefined;
  const { dags, diagnostics } = await compileProject({ dags: wholeFile(source), defaults, env });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  expect(errors.map(({ file, line }) => [file, line])).toEqual(
    (FAULTY[source] ?? []).map((line) => [join(ROOT, source), line]),
  );
  expect(dags.length > 0).toBe(!(source in FAULTY));
});
