import { fail } from "../error.js";
import { sequenceOf } from "../python/compare.js";
import { type Py, plain, Traced } from "../python/types.js";
import type { BinaryOperator, Comparison, Expression } from "../syntax/tree.js";
import type { Frame } from "./frame.js";

// A cell is text unless its column says otherwise, and to Python "false" is true, "1" is not 1 and "3" * 2 is
// "33". Nobody means that, so where a cell's spelling would give such an answer there is none.

const FALSE = /^(false|f|no|n|off|0)$/i;
const TRUE = /^(true|t|yes|y|on|1)$/i;
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)$/;
const LONGEST_SPELLING = 40;

/** `cell` is the value's text when it was read straight from a row, and otherwise empty. */
export interface Operand {
  readonly value: Py;
  readonly cell: string;
}

export function operandOf(node: Expression, value: Py, frame: Frame): Operand {
  const text = value instanceof Traced ? value.value : value;
  if (typeof text !== "string" || text.length > LONGEST_SPELLING) return { value, cell: "" };
  const owner = node.kind === "attribute" || node.kind === "item" ? node.of : node;
  const isCell = owner.kind === "name" && frame.world.rows.get(owner.name) === frame.get(owner.name);
  return { value, cell: isCell ? text.trim() : "" };
}

function refuse(spells: string, outcome: string, type: string, otherwise: string): never {
  fail(
    `A cell that spells ${spells} is text, so ${outcome}. Give its column the type ${type}, or ${otherwise}.`,
  );
}

export function checkTruth({ cell }: Operand): void {
  if (FALSE.test(cell))
    refuse("false", "it would count as true", "boolean", "ask whether it is empty with != ''");
}

export function checkComparison(operator: Comparison, left: Operand, right: Operand): void {
  if (operator === "==" || operator === "!=") {
    checkEquality(left.cell, right.value);
    checkEquality(right.cell, left.value);
  } else if (operator.endsWith("in")) {
    if (left.cell !== "")
      for (const item of sequenceOf(plain(right.value)) ?? []) checkEquality(left.cell, item);
  } else if (NUMBER.test(left.cell) && NUMBER.test(right.cell)) {
    refuse("a number", "9 would come after 10", "integer or number", "use | float");
  }
}

function checkEquality(text: string, other: Py): void {
  if (text === "") return;
  const value = plain(other);
  if (typeof value === "boolean" && (value ? TRUE : FALSE).test(text))
    refuse(String(value), `it would not equal ${value}`, "boolean", "compare it with text in quotes");
  const isNumber = typeof value === "bigint" || typeof value === "number";
  if (isNumber && NUMBER.test(text) && Number(text) === Number(value))
    refuse("a number", "it would not equal one", "integer or number", "compare it with text in quotes");
}

export function checkArithmetic(operator: BinaryOperator, left: Operand, right: Operand): void {
  if (operator !== "*" && operator !== "+") return;
  const cells = [left, right].filter((operand) => NUMBER.test(operand.cell)).length;
  if (operator === "*" && cells > 0)
    refuse("a number", "* would repeat it", "integer or number", "use | float");
  if (cells === 2)
    refuse("a number", "+ would join it to the other", "integer or number", "join them with ~");
}
