import type { CompiledDag } from "../../compile/index.js";
import type { Task } from "../../model/dag.js";
import type { Findings } from "./findings.js";

/** Ours have short names, and any other its import path. */
export function isOurs({ operator }: Task): boolean {
  return !operator.includes(".");
}

export function reportForeignOperators(compiled: CompiledDag, findings: Findings): void {
  for (const { id, operator, decorator } of compiled.dag.tasks.filter((task) => !isOurs(task))) {
    const needs = providerOf(operator) ?? `the Python module ${operator.replace(/\.[^.]*$/, "")}`;
    const fault = {
      severity: "warning",
      ...compiled.locate({ task: id, key: decorator ? "decorator" : "operator" }),
      message: `dagfleet cannot run ${operator}, so this task would fail: it needs Airflow, with ${needs}.`,
      hint: 'To do the same work here, give the task a function ("call") or a command ("run").',
    } as const;
    findings.add(fault, compiled);
  }
}

/** Providers whose names have two parts, by the first. */
const PROVIDER_FAMILIES = /^(apache|atlassian|cncf|common|dbt|microsoft)$/;

/** The Python package that holds one of Airflow's import paths. */
export function providerOf(importPath: string): string | undefined {
  const [top, second, name = "", part = ""] = importPath.split(".");
  if (top !== "airflow") return undefined;
  if (second !== "providers") return "the package apache-airflow";
  return `the package apache-airflow-providers-${PROVIDER_FAMILIES.test(name) ? `${name}-${part}` : name}`;
}
