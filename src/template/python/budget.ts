import { DEFAULT_LIMITS, type Limits, pastLimit } from "../../model/limits.js";
import { fail } from "../error.js";

const MIN_STEPS = 1_000_000;
const CHARACTERS_PER_STEP = 16;
const MAX_DEPTH = 300;

// A render is synchronous, so what it has left can live here and need not pass through every function.
let limits: Limits = DEFAULT_LIMITS;
let stepsLeft = 0;
let depth = 0;

function stepLimit(): number {
  return Math.max(MIN_STEPS, Math.floor(limits.template_bytes / 2));
}

/** Runs one render, with bounds of its own on time and memory. */
export function withBudget<Result>(given: Limits, render: () => Result): Result {
  const outer = [limits, stepsLeft, depth] as const;
  limits = given;
  stepsLeft = stepLimit();
  try {
    return render();
  } finally {
    [limits, stepsLeft, depth] = outer;
  }
}

/** A step is about the work of one operator, or of one item of a list. */
export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft >= 0) return;
  const limit = stepLimit().toLocaleString("en-US");
  fail(`The template takes more than ${limit} steps (one for every two bytes of limits.template_bytes).`);
}

/** Reading an input takes no steps, since its size has a limit of its own. Each is read once in a render. */
export function unmetered<Result>(read: () => Result): Result {
  const left = stepsLeft;
  stepsLeft = Number.POSITIVE_INFINITY;
  const result = read();
  stepsLeft = left;
  return result;
}

/** Pays for reading text. */
export function scan(characters: number): void {
  spend(characters / CHARACTERS_PER_STEP);
}

/** Pays for a search, which at worst compares all of `sought` at each place in `text`. */
export function search(text: string, sought: string): void {
  spend((text.length * sought.length) / 512);
}

/** Pays for making text. Call it first wherever the text could be far longer than its inputs. */
export function reserve(characters: number): void {
  checkSize(characters);
  scan(characters);
}

export function checkSize(bytes: number): void {
  if (bytes <= limits.template_bytes) return;
  const size = Math.min(bytes, Number.MAX_SAFE_INTEGER).toLocaleString("en-US");
  fail(`${pastLimit(`The template makes ${size} bytes or more`, "template_bytes", limits)}.`);
}

/** Sizes are counted in UTF-16 units along the way, and in bytes only at the end. */
export function checkBytes(text: string): string {
  if (text.length * 3 > limits.template_bytes) checkSize(Buffer.byteLength(text));
  return text;
}

/** Each call is paired with `ascend`. An error ends the render, and `withBudget` then restores the depth. */
export function descend(): void {
  spend(1);
  depth += 1;
  if (depth > MAX_DEPTH) fail(`Expressions, macros, files or values nest more than ${MAX_DEPTH} deep.`);
}

export function ascend(): void {
  depth -= 1;
}

export function deeper<Result>(work: () => Result): Result {
  descend();
  const result = work();
  ascend();
  return result;
}
