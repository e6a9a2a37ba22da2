import type { CompiledDag } from "../compile/index.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";
import { ConfigError } from "../project/config-file.js";
import { loadProject } from "../project/load-project.js";
import type { Settings } from "../project/settings.js";
import { printDiagnostics } from "./output/diagnostics.js";
import { someOf } from "./output/layout.js";
import { plural, shortPath } from "./output/text.js";

export interface Selected {
  readonly selected: readonly CompiledDag[];
  /** False when the glob may have matched more, had all compiled. */
  readonly complete: boolean;
}

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** One DAG, for a command that only looks at it. The others are compiled only to say why it is missing. */
export async function namedDag(settings: Settings, id: string): Promise<CompiledDag> {
  const [compiled] = (await loadProject(settings, id)).dags;
  if (compiled) return compiled;
  const { selected } = await dagsInFolder(settings, id);
  if (selected[0] && selected.length === 1) return selected[0];
  const ids = selected.map(({ dag }) => dag.id);
  throw new UserError(`name one DAG: "${id}" matches ${someOf(ids, 5)}`);
}

/** The DAGs that an id or a glob names. Errors elsewhere are shown, and hold nothing up. */
export async function dagsInFolder(settings: Settings, pattern: string): Promise<Selected> {
  const { dags, diagnostics, failures } = await loadProject(settings);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const ids = dags.map(({ dag }) => dag.id);
  const named = await idsNamed(pattern, [...ids, ...errors.flatMap(({ dagId }) => dagId ?? [])]);
  const selected = dags.filter(({ dag }) => named.has(dag.id));
  if (selected.length > 0) {
    printDiagnostics(errors);
    // A row or a file that is too broken to have an id may have been meant too.
    const mayBeMeant = ({ dagId }: Diagnostic): boolean =>
      !dagId || dagId.includes("${{") || named.has(dagId);
    return { selected, complete: !isGlob(pattern) || !errors.some(mayBeMeant) };
  }
  const own = errors.filter(({ dagId }) => dagId === pattern);
  if (own.length > 0) throw new ConfigError(`${pattern} has ${plural(own.length, "error")}`, own);
  if (failures.some(({ dagId }) => dagId === pattern)) {
    throw new ConfigError(`${pattern} does not compile: see the errors above`, errors);
  }
  const missing = isGlob(pattern) ? `no DAG matches "${pattern}"` : `there is no DAG "${pattern}"`;
  const suggestion = didYouMean(pattern, ids);
  const cause = errors.length > 0 && !suggestion ? " The errors above may be why." : "";
  throw new ConfigError(`${missing} in ${shortPath(settings.dags)}.${suggestion}${cause}`, errors);
}

async function idsNamed(pattern: string, ids: readonly string[]): Promise<Set<string>> {
  if (!isGlob(pattern)) return new Set([pattern]);
  const { matchingIds } = await import("../service/select.js");
  return new Set(matchingIds(ids, [pattern]));
}
