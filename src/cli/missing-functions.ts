import type { CompiledDag } from "../compile/index.js";
import { isOurs } from "../model/dag.js";
import type { Diagnostic } from "../model/diagnostic.js";
import type { RunRecord } from "../model/records.js";
import { suspectTasks } from "../project/check/suspects.js";
import { ConfigError } from "../project/config-file.js";
import type { Settings } from "../project/settings.js";
import type { Store } from "../store/store.js";
import { printDiagnostics } from "./output/diagnostics.js";
import { someOf } from "./output/layout.js";

/** A task's own import has had its chance by then, so one that hangs is not waited for again. */
const SECONDS_AFTERWARDS = 5;

/** Leaves out, and reports, the DAGs that name a function which is not there. Throws if that is all of them. */
export async function withFunctions(
  dags: readonly CompiledDag[],
  settings: Settings,
): Promise<readonly CompiledDag[]> {
  const suspects = suspectTasks(dags, settings.dagsFolder);
  if (suspects.size === 0) return dags;
  const { checkTasks } = await import("../project/check/runs.js");
  const { errors, unloadable } = await checkTasks(suspects, dags, settings);
  return without(dags, unloadable, "a function could not be loaded", errors);
}

/** The same, for DAGs with an operator of Airflow's whose packages are not installed. */
export async function withPackages(
  dags: readonly CompiledDag[],
  settings: Settings,
): Promise<readonly CompiledDag[]> {
  if (dags.every(({ dag }) => dag.tasks.every(isOurs))) return dags;
  const { Packages } = await import("../project/check/packages.js");
  const packages = new Packages(settings);
  await packages.look(dags);
  const lacking = dags.filter(({ dag }) => dag.tasks.some((task) => packages.isLacking(task)));
  return without(dags, new Set(lacking), "a Python package is missing", packages.diagnostics(dags, "error"));
}

function without(
  dags: readonly CompiledDag[],
  unloadable: ReadonlySet<CompiledDag>,
  reason: string,
  errors: readonly Diagnostic[],
): readonly CompiledDag[] {
  if (unloadable.size === 0) return dags;
  const ids = [...unloadable].map(({ dag }) => dag.id);
  const refusal = `${someOf(ids, 5)} cannot run: ${reason}`;
  if (unloadable.size === dags.length) throw new ConfigError(refusal, errors);
  printDiagnostics(errors);
  process.stderr.write(`dagfleet: ${refusal}\n`);
  return dags.filter((compiled) => !unloadable.has(compiled));
}

/** Where a task failed because its function could not be loaded or called, shows the place to mend. */
export async function explainFailures(
  store: Store,
  runs: readonly RunRecord[],
  dags: readonly CompiledDag[],
  settings: Settings,
): Promise<void> {
  const byId = new Map(dags.map((compiled) => [compiled.dag.id, compiled]));
  const failed = new Map<CompiledDag, Set<string>>();
  for (const run of runs.filter(({ state, error }) => state === "failed" && error === null)) {
    const compiled = byId.get(run.dagId);
    const counts = await store.tasks.countByState(run.serial);
    const ids = new Set(counts.filter(({ state }) => state === "failed").map(({ id }) => id));
    // A function that has worked once is there.
    for (const { id, state } of counts) if (state === "success") ids.delete(id);
    if (compiled?.dag.tasks.some(({ id, callable }) => callable && ids.has(id))) failed.set(compiled, ids);
  }
  if (failed.size === 0) return;
  const { checkTasks } = await import("../project/check/runs.js");
  const limits = { ...settings.limits, dag_file_seconds: SECONDS_AFTERWARDS };
  const { errors } = await checkTasks(failed, dags, { ...settings, limits });
  printDiagnostics(errors.filter(({ message }) => !message.includes("limits.dag_file_seconds")));
}
