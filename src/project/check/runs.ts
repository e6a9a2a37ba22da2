/** The part of `check` that a run does for itself, on few functions and only when there is reason to. */
import type { CompiledDag } from "../../compile/index.js";
import { describeCallable } from "../../model/arg.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { Settings } from "../settings.js";
import { inspect, reportUses, type Use, usesOf } from "./callables.js";
import { Findings } from "./findings.js";

/** Task ids, by their DAG. */
export type Tasks = ReadonlyMap<CompiledDag, ReadonlySet<string>>;

export interface TaskFaults {
  readonly errors: readonly Diagnostic[];
  /** The DAGs with a function that could not be loaded. */
  readonly unloadable: ReadonlySet<CompiledDag>;
}

/** Imports the functions of these tasks. `dags` are all those of the command, which tells a row from its fleet. */
export async function checkTasks(
  tasks: Tasks,
  dags: readonly CompiledDag[],
  settings: Settings,
): Promise<TaskFaults> {
  const uses = [...tasks].flatMap(([compiled, ids]) =>
    usesOf(compiled).filter(({ role, task = "" }) => role === "task" && ids.has(task)),
  );
  const inspections = await inspect(uses, settings);
  const findings = new Findings(dags);
  reportUses(uses, inspections, findings, settings);
  const isUnloadable = ({ callable }: Use): boolean => !inspections.get(describeCallable(callable))?.found;
  return {
    errors: findings.diagnostics.filter(({ severity }) => severity === "error"),
    unloadable: new Set(uses.filter(isUnloadable).flatMap(({ compiled }) => compiled ?? [])),
  };
}
