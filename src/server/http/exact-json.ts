import { randomUUID } from "node:crypto";
import { printJson } from "../../model/json.js";
import type { Value } from "../../model/value.js";

// Node 20 has no `JSON.rawJSON`, so an exact value is written as a mark that no user can guess, then swapped in.
const MARK = randomUUID();
const QUOTED_MARK = new RegExp(`"${MARK}"`, "g");
let marked: string[] = [];

/** Stands for a `Value` in what is given to `jsonText`. */
export function exact(value: Value): unknown {
  if (typeof value !== "object" || value === null) return value;
  return {
    toJSON(): string {
      marked.push(printJson(value));
      return MARK;
    },
  };
}

export function jsonText(body: unknown): string {
  const texts: string[] = [];
  marked = texts;
  const text = JSON.stringify(body);
  marked = [];
  let next = 0;
  return texts.length === 0 ? text : text.replace(QUOTED_MARK, () => texts[next++] as string);
}
