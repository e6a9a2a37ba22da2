import type { Column, ColumnType } from "../model/columns.js";
import { fromValue, toValue } from "../model/js-value.js";
import { parseJson, printJson } from "../model/json.js";
import { didYouMean } from "../model/suggest.js";
import { messageOf } from "../model/user-error.js";
import { entriesOf, itemsOf, type TaggedScalar, tagOf, type Value } from "../model/value.js";
import { dateOrderOf, readDate } from "./dates.js";
import { durationFault, parseDuration } from "./duration.js";
import { decimalMarkOf, readNumber } from "./numbers.js";
import { patternChecker } from "./patterns.js";
import { Fault, plainText } from "./reading.js";

/** Reads one cell of a column; undefined stands for a row that lacks it. A fault is a whole message. */
export type CellReader = (cell: Value | undefined) => Value | Fault;

type Converter = (cell: Value) => Value | Fault;

const LONGEST_SHOWN = 60;
const MOST_CHOICES_SHOWN = 12;
const TRUE = /^(true|t|yes|y|on|1)$/i;
const FALSE = /^(false|f|no|n|off|0)$/i;

/** The other cells may settle the order of day and month, or the decimal mark. A pattern tries them all at once. */
export function isJudgedWhole({ type, pattern }: Column): boolean {
  return type === "date" || type === "number" || type === "integer" || pattern !== undefined;
}

/** `cells` is the whole column, where that is needed. */
export function cellReader(column: Column, cells: Iterable<unknown> = []): CellReader {
  const convert = converter(column.type, cells);
  const choose = column.enum && chooser(column.enum);
  const mismatch = column.pattern === undefined ? undefined : patternChecker(column.pattern, cells);
  const absent = column.required ? new Fault(`column "${column.name}" needs a value`) : null;
  const whenEmpty = column.default === undefined ? absent : column.default;

  return (cell) => {
    if (cell === undefined || isEmpty(cell)) return whenEmpty;
    let value = convert(cell);
    if (choose && !(value instanceof Fault)) value = choose(value);
    if (mismatch && !(value instanceof Fault)) value = mismatch(cellText(value)) ?? value;
    if (!(value instanceof Fault)) return value;
    return new Fault(`column "${column.name}": ${showCell(cell)} ${value.reason}`);
  };
}

export function isEmpty(cell: Value): boolean {
  return cell === null || (typeof cell === "string" && cell.trim() === "");
}

export function isScalar(value: Value): boolean {
  return typeof value !== "object" || value === null || !(itemsOf(value) ?? entriesOf(value));
}

/** A cell as it would stand in a table. */
export function cellText(cell: Value): string {
  if (typeof cell === "string") return cell;
  const content = tagOf(cell) && (cell as TaggedScalar).v;
  return typeof content === "string" ? content : printJson(cell);
}

/** A cell for a message: quoted, on one line and short. */
export function showCell(cell: Value): string {
  const text = cellText(cell);
  const short = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
  return isScalar(cell) ? JSON.stringify(short) : short;
}

function converter(type: ColumnType, cells: Iterable<unknown>): Converter {
  switch (type) {
    case "string":
      return (cell) => (isScalar(cell) ? cellText(cell) : new Fault("is not text"));
    case "integer":
    case "number": {
      const mark = decimalMarkOf(cells);
      return (cell) => {
        if (typeof cell === "string") return readNumber(cell, type, mark);
        if (typeof cell === "number" && (type === "number" || Number.isInteger(cell))) return cell;
        const number = tagOf(cell) === "float" ? toValue(fromValue(cell)) : cell;
        return readNumber(cellText(number), type, "point");
      };
    }
    case "boolean":
      return (cell) => booleanOfCell(cell) ?? new Fault("is neither true nor false");
    case "date": {
      const order = dateOrderOf(cells);
      return (cell) => {
        const date = readDate(cellText(cell), order);
        return date instanceof Fault ? date : { $: "date", v: date };
      };
    }
    case "duration":
      return (cell) => parseDuration(plainText(cellText(cell))) ?? new Fault(durationFault(cellText(cell)));
    case "json":
      return (cell) => (typeof cell === "string" ? readJson(cell) : cell);
  }
}

export function booleanOfCell(cell: Value): boolean | undefined {
  const text = plainText(cellText(cell));
  return TRUE.test(text) || (FALSE.test(text) ? false : undefined);
}

function readJson(text: string): Value | Fault {
  try {
    return parseJson(text);
  } catch (error) {
    return new Fault(`is not JSON (${error instanceof RangeError ? "nested too deeply" : messageOf(error)})`);
  }
}

/** Gives the choice as the author spelt it, whatever the cell's letter case or padding. */
function chooser(choices: readonly Value[]): Converter {
  const exact = new Map(choices.map((choice) => [cellText(choice), choice]));
  const fold = (text: string): string => text.trim().normalize().toLowerCase();
  const loose = new Map<string, Value | undefined>();
  for (const [text, choice] of exact) loose.set(fold(text), loose.has(fold(text)) ? undefined : choice);
  const names = [...exact.keys()];
  const listed =
    names.slice(0, MOST_CHOICES_SHOWN).join(", ") + (names.length > MOST_CHOICES_SHOWN ? ", …" : "");

  return (value) => {
    const text = cellText(value);
    return (
      exact.get(text) ??
      loose.get(fold(text)) ??
      new Fault(`is not one of ${listed}.${didYouMean(text, names)}`)
    );
  };
}
