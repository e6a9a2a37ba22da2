import type { TypedRow } from "../../core/row-types.js";
import type { Node } from "../yaml/index.js";

/** Rules for a fleet's rows that are code, which only a `*.dag.ts` file can give. */
export interface RowSchema {
  /** Comes after the columns are typed, and before `where` and `key`. */
  readonly refine: (typed: TypedRow) => TypedRow;
  /** Absent when it may give a row any field. */
  readonly fields?: readonly string[];
}

/** `block` is the value of a `for_each`. */
export function withRowSchema(block: Node, rowSchema: RowSchema): Node {
  return Object.assign({ rowSchema }, block);
}

export function rowSchemaOf(block: Node): RowSchema | undefined {
  return (block as { readonly rowSchema?: RowSchema }).rowSchema;
}

/** The columns that a template may read, or undefined when they are not all known. */
export function columnsAfter(
  schema: RowSchema,
  columns: readonly string[] | undefined,
): string[] | undefined {
  return schema.fields && columns && [...new Set([...columns, ...schema.fields])];
}
