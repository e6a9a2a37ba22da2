import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const CORPUS = fileURLToPath(new URL("../conformance/corpus", import.meta.url));
const readJson = (...parts) => JSON.parse(readFileSync(path.join(CORPUS, ...parts), "utf8"));
const differs = readJson("differs.json").runs;

export const LOGICAL_DATE = "2026-03-15T00:00:00Z";

/** A run's `--json`, or a recording, in a form that compares well. */
export function outcomeOf({ state, tasks }) {
  const rows = tasks.map(({ task_id, map_index, state, tries, return_value = null }) => [
    `${task_id}[${map_index}]`,
    { state, tries, return_value },
  ]);
  return { state, ...Object.fromEntries(rows) };
}

/** `recorded` is Airflow's outcome, and `expected` ours. */
export const RUN_CASES = readdirSync(path.join(CORPUS, "runs")).map((name) => {
  const folder = path.join(CORPUS, "runs", name);
  const confFile = path.join(folder, "conf.json");
  const conf = existsSync(confFile) ? ["--conf", readFileSync(confFile, "utf8")] : [];
  const recording = readJson("runs", name, "expected.json");
  const ours = differs[name] ?? {};
  const tasks = recording.tasks.map((task) => ({ ...task, ...ours.tasks?.[task.task_id] }));
  return {
    name,
    folder,
    runArguments: ["run", name, "--dags", folder, "--logical-date", LOGICAL_DATE, "--json", ...conf],
    recorded: outcomeOf(recording),
    expected: outcomeOf({ state: ours.state ?? recording.state, tasks }),
  };
});
