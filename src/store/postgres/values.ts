import pg from "pg";

// SQLite takes any text and any number. These make PostgreSQL do the same.

/** PostgreSQL refuses NUL, and UTF-8 has no half of a pair. They are kept as a non-character and four digits. */
const UNSTORABLE = /[\0\uffff\p{Surrogate}]/gu;
const ESCAPED = /\uffff([0-9a-f]{4})/g;

export function toColumn(value: unknown): unknown {
  if (typeof value === "string")
    return value.replace(UNSTORABLE, (unit) => `\uffff${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    // Such as the end of a delay, which may come out as a fraction or beyond any date.
    return Math.max(Number.MIN_SAFE_INTEGER, Math.min(Math.ceil(value), Number.MAX_SAFE_INTEGER));
  }
  return Array.isArray(value) ? value.map(toColumn) : value;
}

function fromText(text: string): string {
  if (!text.includes("\uffff")) return text;
  return text.replace(ESCAPED, (_, digits: string) => String.fromCharCode(Number.parseInt(digits, 16)));
}

export const COLUMN_TYPES = new pg.TypeOverrides();
COLUMN_TYPES.setTypeParser(pg.types.builtins.INT8, Number);
COLUMN_TYPES.setTypeParser(pg.types.builtins.TEXT, fromText);
