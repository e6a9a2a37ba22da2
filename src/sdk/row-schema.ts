/** A fleet's zod schema. It is read by its shape, so dagfleet works with the user's own copy of zod. */
import type { ColumnType } from "../model/columns.js";
import { UserError } from "../model/user-error.js";
import type { ColumnRules } from "./row-types.js";
import type { Stored } from "./value-types.js";

export interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict =
  { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A schema of zod 4 or zod/mini. */
export interface RowSchema {
  readonly _zod: { readonly output: unknown; readonly def: { readonly type: string } };
  readonly "~standard": { readonly validate: (row: unknown) => Verdict | Promise<Verdict> };
}

export type SchemaRow<Schema extends RowSchema> = Stored<Schema["_zod"]["output"]>;

/** The parts of `_zod` that zod documents for libraries. */
interface Internals {
  readonly optin?: string;
  readonly values?: ReadonlySet<unknown>;
  readonly def: {
    readonly type: string;
    readonly format?: string;
    readonly checks?: readonly RowSchema[];
    readonly innerType?: RowSchema;
    readonly in?: RowSchema;
    readonly shape?: Readonly<Record<string, RowSchema>>;
  };
}

/** How a cell is read before the schema sees it. */
export interface SchemaField {
  /** Absent when the schema would take a cell of any kind. */
  readonly rules?: ColumnRules;
  /** The schema wants a `Date`, or a `bigint`, where a table has text or a number. */
  readonly wants: string;
  /** An empty cell is null to it, and not missing. */
  readonly takesNull: boolean;
}

const COLUMN_TYPES = new Map<string, ColumnType>([
  ["string", "string"],
  ["template_literal", "string"],
  ["number", "number"],
  ["bigint", "integer"],
  ["boolean", "boolean"],
  ["date", "date"],
  ["array", "json"],
  ["tuple", "json"],
  ["object", "json"],
  ["record", "json"],
]);

/** Undefined when a row is one value, and not an object. */
export function fieldsOf(schema: RowSchema): Map<string, SchemaField> | undefined {
  if (!internalsOf(schema)?.def)
    throw new UserError('"schema" must be a schema of zod 4, such as z.object()');
  const { shape } = internalsOf(layersOf(schema).at(-1) as RowSchema).def;
  return shape && new Map(Object.entries(shape).map(([name, field]) => [name, fieldOf(field)]));
}

/** Whether the rows that come out have just the fields that went in. */
export function keepsShape(schema: RowSchema): boolean {
  return internalsOf(schema).def.shape !== undefined;
}

/** Lets the compiler match headers and read cells as it does for YAML's `columns`. The rest is left to zod. */
export function columnsOf(schema: RowSchema): Record<string, ColumnRules> | undefined {
  const fields = [...(fieldsOf(schema) ?? [])].flatMap(([name, { rules }]) => (rules ? [[name, rules]] : []));
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function fieldOf(schema: RowSchema): SchemaField {
  const layers = layersOf(schema).map(internalsOf);
  const { def, values } = layers.at(-1) as Internals;
  const formats = [def, ...(def.checks ?? []).map((check) => internalsOf(check).def)].map(
    ({ format }) => format,
  );
  const has = (type: string): boolean => layers.some((layer) => layer.def.type === type);
  const isOptional = internalsOf(schema).optin !== undefined;
  const field = { wants: def.type, takesNull: has("nullable") && !has("default") && !has("prefault") };
  const required = !isOptional && !has("nullable") && !has("catch");
  const choices = [...(values ?? [])].filter((choice) => choice !== null && choice !== undefined);
  const kinds = new Set(choices.map((choice) => typeof choice));
  let type = COLUMN_TYPES.get(kinds.size === 1 ? [...kinds].join() : def.type);
  if (type === "number" && formats.some((format) => format?.includes("int"))) type = "integer";
  if (type === "string" && formats.includes("date")) type = "date";
  // With `catch`, any other value is for the schema to replace.
  const choice = choices.length > 0 && !has("catch") ? { enum: choices } : {};
  return type ? { ...field, rules: { type, required, ...choice } } : field;
}

/** From the outermost wrapper to the schema that first sees a value. */
function layersOf(schema: RowSchema): RowSchema[] {
  const { def } = internalsOf(schema);
  const inner = def.innerType ?? def.in;
  return inner ? [schema, ...layersOf(inner)] : [schema];
}

function internalsOf(schema: RowSchema): Internals {
  return schema._zod as unknown as Internals;
}
