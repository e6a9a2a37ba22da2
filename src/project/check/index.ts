import type { CompiledDag, CompiledProject } from "../../compile/index.js";
import { positionOf } from "../../compile/yaml/index.js";
import { whyNeverStarts } from "../../core/dispatch/capacity.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { Settings } from "../settings.js";
import { inspect, reportUses, type Use, usesOf } from "./callables.js";
import { Findings } from "./findings.js";
import { reportForeignOperators } from "./operators.js";
import { Packages } from "./packages.js";

export interface Checked {
  /** Only what compiling could not tell. */
  readonly diagnostics: readonly Diagnostic[];
  /** How many distinct functions were looked for. */
  readonly functions: number;
}

/** Finds what would keep compiled DAGs from running. This imports users' code, in child processes. */
export async function checkRunnable(
  { dags, functionSources }: Pick<CompiledProject, "dags" | "functionSources">,
  settings: Settings,
): Promise<Checked> {
  const findings = new Findings(dags);
  const uses = [
    ...dags.flatMap(usesOf),
    ...functionSources.map(({ callable, at }): Use => ({ callable, position: positionOf(at), role: "rows" })),
  ];
  const inspections = await inspect(uses, settings);
  reportUses(uses, inspections, findings, settings);
  for (const compiled of dags) reportCapacity(compiled, findings, settings);
  const packages = new Packages(settings);
  await packages.look(dags);
  await reportForeignOperators(dags, packages, findings, settings);
  // Only a warning, since a project that is exported need not be able to run here.
  const diagnostics = [...findings.diagnostics, ...packages.diagnostics(dags, "warning")];
  return { diagnostics, functions: inspections.size };
}

function reportCapacity(compiled: CompiledDag, findings: Findings, settings: Settings): void {
  for (const task of compiled.dag.tasks) {
    if (whyNeverStarts(settings, task) === undefined) continue;
    const reasons = {
      pool: whyNeverStarts(settings, { ...task, rateLimit: undefined }),
      rate_limit: whyNeverStarts(settings, { ...task, pool: undefined, poolSlots: 1 }),
    };
    for (const [key, reason] of Object.entries(reasons)) {
      if (reason === undefined) continue;
      const message = `${reason.charAt(0).toUpperCase()}${reason.slice(1)}${/[.?]$/.test(reason) ? "" : "."}`;
      findings.add({ severity: "error", ...compiled.locate({ task: task.id, key }), message }, compiled);
    }
  }
}
