import { COLUMN_TYPES } from "../../model/columns.js";

/** The keys of a block, each with its JSON Schema. */
export type KeySchemas = Readonly<
  Record<string, { readonly description: string; readonly [keyword: string]: unknown }>
>;

const block = (properties: KeySchemas, required: readonly string[] = []): object => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

export const COLUMN_KEYS = {
  type: { description: "What the cells are read as. The default is string.", enum: COLUMN_TYPES },
  required: {
    description: "Whether a row must give a value when there is no default. True by default.",
    type: "boolean",
  },
  default: { description: "The value of an empty cell." },
  pattern: { description: "A regular expression that each cell must match.", type: "string" },
  enum: { description: "The only values allowed.", type: "array", minItems: 1 },
  description: { description: "What the column is for.", type: "string" },
} as const satisfies KeySchemas;

export const SOURCE_KEYS = {
  file: {
    file: {
      description: "A CSV, TSV, xlsx, JSON, JSON Lines or YAML file, beside this one.",
      type: "string",
    },
    sheet: {
      description: "The sheet of a workbook, by name or counted from 1.",
      type: ["string", "integer"],
    },
    under: {
      description: "The key of a JSON or YAML file that holds the rows; a.b goes deeper.",
      type: "string",
    },
  },
  env: {
    env: {
      description: "An environment variable with JSON, or a list split by commas or lines.",
      type: "string",
    },
  },
  call: {
    call: {
      description: "A function that returns the rows, as ./file.ts#name. dagfleet sync calls it.",
      type: "string",
    },
    args: { description: "The function's arguments.", type: "object" },
    refresh: {
      description: "How often a server calls the function again, such as 15m.",
      type: ["string", "number"],
    },
  },
} as const satisfies Record<string, KeySchemas>;

export const FOR_EACH_KEYS = {
  rows: {
    description: "Where the rows come from: a file, a list, an environment variable or a function.",
    anyOf: [
      { type: ["string", "array"] },
      ...Object.entries(SOURCE_KEYS).map(([kind, keys]) => block(keys, [kind])),
    ],
  },
  key: { description: "The column that identifies a row. Its values must be unique.", type: "string" },
  columns: {
    description: "The type and rules of each column. Columns that are not named stay as they are.",
    type: "object",
    additionalProperties: { anyOf: [{ enum: [...COLUMN_TYPES, null] }, block(COLUMN_KEYS)] },
  },
  where: { description: "An expression. Rows for which it is false are left out.", type: "string" },
  as: { description: "The name under which expressions see the row. The default is row.", type: "string" },
} as const satisfies KeySchemas;

/** What a `for_each` on a group or a task also takes. */
export const LANE_KEYS = {
  max_active: { description: "How many lanes may be under way at once.", type: "integer", minimum: 1 },
  tolerate_failures: {
    description: "How many lanes may fail: a count, or a share such as 5%.",
    type: ["integer", "string"],
  },
} as const satisfies KeySchemas;
