import type { Column } from "../model/columns.js";
import type { Value } from "../model/value.js";
import type { OwnNames } from "../template/index.js";
import type { Diagnostics } from "./diagnostics.js";
import type { FileInputs } from "./file-inputs.js";
import type { Project } from "./project.js";
import type { Node, Place, Scalar } from "./yaml/index.js";

/** One pass over one DAG's config. A fleet has one for its template, and one for each row. */
export class Pass {
  /** The config uses something that dag-factory lacks, so how it would behave there is beside the point. */
  isOursAlone = false;
  /** Something that shapes the graph comes from a row that this pass does not have. */
  isPartial = false;
  native = false;
  templateNames: OwnNames = { airflow2Names: false, names: [] };
  /** The DAG's id and keys as they are written. */
  config: Node | undefined;
  /** How often the fleet's row was asked for. */
  rowReads = 0;
  readonly #differences: [Place, string, string | undefined][] = [];

  constructor(
    /** The DAG's id as written. */
    readonly name: string,
    readonly inputs: FileInputs,
    readonly diagnostics: Diagnostics,
  ) {}

  get project(): Project {
    return this.inputs.project;
  }

  get differenceCount(): number {
    return this.#differences.length;
  }

  error(at: Place, message: string, hint?: string): undefined {
    return this.diagnostics.error(at, message, { hint });
  }

  warning(at: Place, message: string, hint?: string): undefined {
    return this.diagnostics.warning(at, message, { hint });
  }

  differs(at: Place, message: string, hint?: string): undefined {
    if (!this.isOursAlone) this.#differences.push([at, message, hint]);
  }

  reportDifferences(): void {
    if (this.isOursAlone) return;
    for (const [at, message, hint] of this.#differences) {
      this.diagnostics.warning(at, message, { hint, differs: true });
    }
  }
}

/** A row that `${{ }}` can read. */
export interface RowBinding {
  readonly name: string;
  /** A lane's row is known only when the DAG runs. */
  readonly of: "fleet" | "lane";
  /** Each `for_each` block has a list of its own, by which it is known. */
  readonly declared: readonly Column[];
  /** Every column, when they are all known. */
  readonly columns?: readonly string[];
  /** A fleet's row, except in the pass over the template. */
  readonly row?: { readonly value: Value; readonly at: Place };
}

/** Where a value is written: in which DAG, and under which `for_each` blocks, innermost first. */
export interface Scope {
  readonly pass: Pass;
  readonly rows: readonly RowBinding[];
}

/** A value under a key. `name` is the key as dagfleet spells it. */
export interface Field {
  readonly name: string;
  readonly key: Scalar;
  readonly value: Node;
  readonly scope: Scope;
}

export function withValue({ name, key, scope }: Field, value: Node): Field {
  return { name, key, value, scope };
}

export function addRow(scope: Scope, binding: RowBinding): Scope {
  return { pass: scope.pass, rows: [binding, ...scope.rows] };
}
