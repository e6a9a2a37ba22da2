import { fail } from "./error.js";
import { leastTrusted } from "./python/origins.js";
import type { Origin, Piece } from "./python/types.js";

/** Stands for an outside value in text that is being scanned. Neither a command nor SQL can hold one itself. */
export const HOLE = "\0";

export interface Hole {
  readonly text: string;
  readonly origin: Origin;
  readonly at: number | undefined;
}

/** The author's text with a `HOLE` for each outside value, and those values. Neighbours count as one. */
export function withHoles(pieces: readonly Piece[], language: string): { source: string; holes: Hole[] } {
  let source = "";
  let isAfterHole = false;
  const holes: Hole[] = [];
  for (const { text, origin, at } of pieces) {
    if (text.includes(HOLE))
      fail(`${origin ? describe(origin) : "The text"} holds a NUL character, which ${language} cannot.`, at);
    if (origin) {
      const before = isAfterHole ? holes.pop() : undefined;
      holes.push({
        text: (before?.text ?? "") + text,
        origin: leastTrusted(before?.origin, origin) ?? origin,
        at: before?.at ?? at,
      });
    }
    source += origin ? (isAfterHole ? "" : HOLE) : text;
    isAfterHole = origin !== undefined || (isAfterHole && text === "");
  }
  return { source, holes };
}

const DESCRIPTIONS: Readonly<Record<Origin, string>> = {
  row: "A value from a row",
  conf: "A value from the run's conf",
  output: "A value from a task's output",
  connection: "A value from a connection",
  variable: "A value from a variable",
  task: "A value from the task or its run",
};

function describe(origin: Origin): string {
  return DESCRIPTIONS[origin];
}

/** The message never quotes the value, which may be a secret. */
export function refuse({ origin, at }: Hole, reason: string): never {
  fail(`${describe(origin)} ${reason} If you trust the value, add | safe.`, at);
}

export function fillHoles(source: string, fill: (index: number) => string): string {
  let index = 0;
  return source.replaceAll(HOLE, () => fill(index++));
}
