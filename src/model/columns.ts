import type { Value } from "./value.js";

export const COLUMN_TYPES = ["string", "integer", "number", "boolean", "date", "duration", "json"] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  /** A row must give a value, unless there is a default. */
  readonly required: boolean;
  readonly default?: Value;
  readonly pattern?: string;
  readonly enum?: readonly Value[];
}

/** What a `for_each` says about its rows, on a DAG and on lanes alike. */
export interface RowRules {
  /** The name under which expressions see the row. */
  readonly as: string;
  /** The column that identifies a row. */
  readonly key?: string;
  readonly columns?: readonly Column[];
  /** Columns that are not declared, as the template spells them where the table does so another way. */
  readonly spellings?: readonly string[];
  /** An expression, without braces. Rows for which it is false are left out. */
  readonly where?: string;
}
