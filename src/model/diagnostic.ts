/** Lines and columns count from 1. `file` is absolute, or a name in angle brackets for config with no file. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic extends Position {
  readonly severity: "error" | "warning";
  readonly message: string;
  /** What to do about it. */
  readonly hint?: string;
  readonly dagId?: string;
  /** Nothing is wrong here, but Airflow with dag-factory would behave differently. */
  readonly differs?: true;
  /** Other places that take part, such as the first of two duplicates. */
  readonly related?: readonly (Position & { readonly message: string })[];
}
