import path from "node:path";
import type { CallableUse, CompiledDag } from "../../compile/index.js";
import { readTextFile } from "../../compile/text-file.js";
import { type Callable, describeCallable, leavesOf } from "../../model/arg.js";
import { isOurs } from "../../model/dag.js";
import type { Diagnostic, Position } from "../../model/diagnostic.js";
import { UserError } from "../../model/user-error.js";
import { providerOf } from "../../operators/foreign/providers.js";
import { type Inspection, inspectCallables } from "../../runtime/index.js";
import type { Settings } from "../settings.js";
import { argumentFaults } from "./arguments.js";
import type { Findings } from "./findings.js";

/** A place that names a function. A source of rows belongs to no one DAG. */
export interface Use extends Omit<CallableUse, "role"> {
  readonly role: CallableUse["role"] | "rows";
  readonly compiled?: CompiledDag;
}

type Failure = Extract<Inspection, { found: false }>;

/** The functions that a DAG names, and the classes of the `__type__` objects that its tasks will build. */
export function usesOf(compiled: CompiledDag): Use[] {
  const objects = compiled.dag.tasks.filter(isOurs).flatMap(({ id, args }) =>
    Object.entries(args).flatMap(([key, arg]) =>
      leavesOf(arg)
        .filter((leaf) => leaf.$ === "object")
        .map(
          ({ type }): CallableUse => ({
            callable: { runtime: "python", path: type },
            position: compiled.locate({ task: id, key }),
            task: id,
            role: "argument",
          }),
        ),
    ),
  );
  return [...compiled.callables(), ...objects].map((use) => ({ ...use, compiled }));
}

/** Imports each distinct function once, in child processes. Answers by `describeCallable`. */
export async function inspect(uses: readonly Use[], settings: Settings): Promise<Map<string, Inspection>> {
  const distinct = new Map<string, Callable>(
    uses.map(({ callable }) => [describeCallable(callable), callable]),
  );
  if (distinct.size === 0) return new Map();
  // Without the state folder, so that looking leaves nothing behind.
  const inspections = await inspectCallables({ ...settings, home: undefined }, [...distinct.values()]);
  return new Map([...distinct.keys()].map((name, index) => [name, inspections[index] as Inspection]));
}

export function reportUses(
  uses: readonly Use[],
  inspections: ReadonlyMap<string, Inspection>,
  findings: Findings,
  settings: Settings,
): void {
  const reported = new Set<Inspection>();
  for (const use of uses) {
    const { compiled, role } = use;
    const inspection = inspections.get(describeCallable(use.callable));
    if (inspection?.found === false) {
      if (!inspection.at) findings.add(notFound(use, inspection, settings), compiled);
      else if (!reported.has(inspection)) findings.add(importError(use, inspection, inspection.at, settings));
      reported.add(inspection);
    } else if (inspection?.signature && compiled && role === "task") {
      const task = compiled.dag.tasks.find(({ id }) => id === use.task);
      if (!task || !isOurs(task)) continue;
      for (const { key, ...fault } of argumentFaults(compiled.dag, task, inspection.signature)) {
        findings.add({ ...fault, ...compiled.locate({ task: task.id, key }) }, compiled);
      }
    }
  }
}

function notFound({ callable, position, role }: Use, { cause }: Failure, settings: Settings): Diagnostic {
  const isAirflows = "path" in callable && callable.path.startsWith("airflow.");
  const provider = isAirflows ? (providerOf(callable.path) ?? "apache-airflow") : undefined;
  return {
    // The tasks still run when a provider's notifier is missing.
    severity: provider && role === "callback" ? "warning" : "error",
    ...position,
    message: sentence(cause, settings),
    ...(provider && {
      hint: `It comes with the package ${provider}. The interpreter in use is ${settings.python}.`,
    }),
  };
}

function importError(
  { position, compiled }: Use,
  { cause }: Failure,
  at: Omit<Position, "column">,
  settings: Settings,
): Diagnostic {
  const isOfPython = /^(ModuleNotFound|Import)Error/.test(cause);
  return {
    severity: "error",
    ...at,
    column: indentAt(at, settings) + 1,
    message: `This file cannot be imported. ${sentence(cause, settings)}`,
    ...(isOfPython && { hint: `The interpreter in use is ${settings.python}.` }),
    ...(compiled && { dagId: compiled.dag.fleet?.template ?? compiled.dag.id }),
    related: [{ ...position, message: "It is needed here." }],
  };
}

function indentAt({ file, line }: Omit<Position, "column">, { limits }: Settings): number {
  try {
    return Math.max(readTextFile(file, limits).split("\n")[line - 1]?.search(/\S/) ?? 0, 0);
  } catch (error) {
    if (error instanceof UserError) return 0;
    throw error;
  }
}

/** Files are named from the DAG folder, as everywhere else. */
function sentence(cause: string, { dagsFolder }: Settings): string {
  const text = cause.replaceAll(path.join(dagsFolder, path.sep), "").trim();
  return /[.?!]$/.test(text) ? text : `${text}.`;
}
