import type { RowRules } from "../model/columns.js";
import type { Diagnostic, Position } from "../model/diagnostic.js";
import type { CompiledDag } from "./compiled-dag.js";
import type { FunctionSource, RowSource } from "./rows/index.js";
import type { Node } from "./yaml/index.js";

/** Something that did not compile. With neither a DAG id nor a template, it is the whole file. */
export interface Failure {
  readonly file: string;
  readonly dagId?: string;
  /** A fleet. With neither a DAG id nor a row's key, any of its DAGs may be meant. */
  readonly template?: string;
  readonly rowKey?: string;
  /** Of the row at fault. */
  readonly at?: Position;
  /** Two definitions claim this id or key. One of them did compile, but must not replace a deployed row. */
  readonly isContested?: true;
}

/** What a file, or one entry in it, compiles to. */
export interface Compiled {
  readonly dags: CompiledDag[];
  readonly failures: Failure[];
}

/** A template that compiled, and where its rows are. */
export interface CompiledFleet {
  readonly template: string;
  readonly source: RowSource;
  readonly rules: RowRules;
  /** The `columns` block as it is written. */
  readonly columnsNode?: Node;
  /** Every name that the template may read from a row. */
  readonly columns?: readonly string[];
  /** By key, the DAGs that hold for as long as their own rows stay the same. */
  readonly reusable: ReadonlyMap<string, CompiledDag>;
}

/** What one file gives, whatever the other files hold. */
export interface FileResult {
  readonly file: string;
  readonly dags: readonly CompiledDag[];
  /** Tasks are written in it, so it is no table, even if another file takes it for one. */
  readonly holdsTasks: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly failures: readonly Failure[];
  /** Other files that were read or looked for. The result holds until the file or one of these changes. */
  readonly reads: readonly string[];
  /** Those among them that hold defaults, rows or assets. */
  readonly dataFiles: readonly string[];
  /** Those that only give fleets their rows. While no other changes, `fleets` can spare the next compile work. */
  readonly fleetTables: readonly string[];
  readonly fleets: readonly CompiledFleet[];
  /** The functions that give rows, which `sync` calls. */
  readonly functionSources: readonly FunctionSource[];
  readonly milliseconds: number;
}

/** Whether a DAG that is now missing is broken, and keeps its last good version, or else was removed. */
export function isBroken(
  { dag, file }: Pick<CompiledDag, "dag" | "file">,
  failures: readonly Failure[],
): boolean {
  return failures.some((failure) => {
    if (failure.dagId === dag.id) return true;
    if (failure.file !== file) return false;
    if (failure.template === undefined) return failure.dagId === undefined;
    return failure.template === dag.fleet?.template && (failure.rowKey ?? dag.fleet.key) === dag.fleet.key;
  });
}
