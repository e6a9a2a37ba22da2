import { type Place, positionOf } from "../yaml/index.js";

/** Replaces the text from `start` up to `end`. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function inOrder(edits: readonly Edit[]): Edit[] {
  return edits.toSorted((one, other) => one.start - other.start || one.end - other.end);
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = "";
  let done = 0;
  for (const edit of inOrder(edits)) {
    result += text.slice(done, edit.start) + edit.text;
    done = Math.max(done, edit.end);
  }
  return result + text.slice(done);
}

/** A line without its end. */
export interface Line {
  readonly start: number;
  readonly text: string;
  /** Where the next line starts. */
  readonly next: number;
}

/** A file's text, by lines. */
export class Lines {
  readonly newline: string;
  readonly #lines: Line[];

  constructor(readonly text: string) {
    this.newline = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
    this.#lines = Array.from(text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g), (match) => ({
      start: match.index,
      text: match[1] ?? "",
      next: match.index + match[0].length,
    }));
  }

  lineOf(at: Place): Line {
    return this.#lines[positionOf(at).line - 1] as Line;
  }

  /** A node's own offset may count spaces that were added to make the text parse. */
  offsetOf(at: Place): number {
    return this.lineOf(at).start + positionOf(at).column - 1;
  }

  /** What `pattern`, which must be sticky, matches at an offset. */
  match(pattern: RegExp, offset: number): RegExpExecArray | null {
    pattern.lastIndex = offset;
    return pattern.exec(this.text);
  }

  /** The lines after a key's own that belong to its value. Blank ones are left out. */
  blockUnder(key: Place): Line[] {
    const { line: number, column } = positionOf(key);
    const block: Line[] = [];
    for (let index = number; index < this.#lines.length; index++) {
      const line = this.#lines[index] as Line;
      if (indentOf(line) >= column) block.push(line);
      else if (!isBlankOrComment(line)) break;
    }
    return block.slice(0, block.findLastIndex((line) => !isBlankOrComment(line)) + 1);
  }
}

/** -1 for a blank line. */
export function indentOf({ text }: Line): number {
  return text.search(/\S/);
}

function isBlankOrComment({ text }: Line): boolean {
  return /^\s*(#|$)/.test(text);
}
