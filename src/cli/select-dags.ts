import { type CompiledDag, compileProject } from "../compile/index.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { didYouMean } from "../model/suggest.js";
import { ConfigError } from "../project/config-file.js";
import type { Settings } from "../project/settings.js";
import { printDiagnostics } from "./output/diagnostics.js";
import { plural, shortPath } from "./output/text.js";

export interface Selected {
  readonly selected: readonly CompiledDag[];
  /** False when the glob may have matched more, had all compiled. */
  readonly complete: boolean;
}

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** The DAGs that an id or a glob names. Errors elsewhere are shown, and hold nothing up. */
export async function selectDags(settings: Settings, pattern: string): Promise<Selected> {
  const { dags, diagnostics } = await compileProject(settings);
  const matches = isGlob(pattern) ? (await import("picomatch")).default(pattern, { dot: true }) : undefined;
  const selected = dags.filter(({ dag }) => (matches ? matches(dag.id) : dag.id === pattern));
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (selected.length > 0) {
    printDiagnostics(errors);
    // A row or a file that is too broken to have an id may have been meant too.
    const mayBeMeant = ({ dagId }: Diagnostic): boolean =>
      !dagId || dagId.includes("${{") || !!matches?.(dagId);
    return { selected, complete: !matches || !errors.some(mayBeMeant) };
  }
  const own = errors.filter(({ dagId }) => dagId === pattern);
  if (own.length > 0) throw new ConfigError(`${pattern} has ${plural(own.length, "error")}`, own);
  const missing = matches ? `no DAG matches "${pattern}"` : `there is no DAG "${pattern}"`;
  const suggestion = didYouMean(
    pattern,
    dags.map(({ dag }) => dag.id),
  );
  const cause = errors.length > 0 && !suggestion ? " The errors above may be why." : "";
  throw new ConfigError(`${missing} in ${shortPath(settings.dags)}.${suggestion}${cause}`, errors);
}
