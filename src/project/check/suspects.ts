import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import type { CompiledDag } from "../../compile/index.js";
import { type Callable, describeCallable } from "../../model/arg.js";
import { nearest } from "../../model/suggest.js";

/**
 * The ids of the tasks whose functions do not seem to be there, by DAG. This reads files and imports nothing,
 * so it is quick enough for the start of every run, and only a hint.
 */
export function suspectTasks(dags: readonly CompiledDag[], folder: string): Map<CompiledDag, Set<string>> {
  const words = new Map<string, Set<string> | undefined>();
  const wordsIn = (file: string): Set<string> | undefined => {
    if (!words.has(file)) words.set(file, readWords(path.resolve(folder, file)));
    return words.get(file);
  };
  const verdicts = new Map<string, boolean>();
  const suspects = new Map<CompiledDag, Set<string>>();
  for (const compiled of dags) {
    for (const { id, callable } of compiled.dag.tasks) {
      if (!callable) continue;
      const name = describeCallable(callable);
      if (!verdicts.has(name)) verdicts.set(name, seemsMissing(callable, folder, wordsIn));
      if (verdicts.get(name)) suspects.set(compiled, (suspects.get(compiled) ?? new Set<string>()).add(id));
    }
  }
  return suspects;
}

function seemsMissing(
  callable: Callable,
  folder: string,
  wordsIn: (file: string) => Set<string> | undefined,
): boolean {
  if ("file" in callable) return !wordsIn(callable.file)?.has(callable.name.replace(/\..*/, ""));
  const modules = callable.path.split(".");
  const name = modules.pop() ?? "";
  const found = wordsIn(`${path.join(...modules)}.py`) ?? wordsIn(path.join(...modules, "__init__.py"));
  if (found) return !found.has(name);
  // Unless the folder holds something much like it, it is taken for an installed library.
  const entries = readdirSync(folder).map((entry) => entry.replace(/\.py$/, ""));
  return nearest(modules[0] ?? "", entries) !== undefined;
}

function readWords(file: string): Set<string> | undefined {
  try {
    return statSync(file).isFile()
      ? new Set(readFileSync(file, "utf8").match(/[\p{L}\p{N}_$]+/gu))
      : undefined;
  } catch {
    // Importing it will tell why.
    return undefined;
  }
}
