import { basename } from "node:path";
import { readTextFile } from "../../compile/text-file.js";
import type { Position } from "../../model/diagnostic.js";
import { DEFAULT_LIMITS } from "../../model/limits.js";
import { UserError } from "../../model/user-error.js";
import { CONFIG_FILE } from "../../project/config-file.js";
import { widthOf } from "./layout.js";
import { escapeControls } from "./text.js";

export interface Excerpt {
  readonly text: string;
  /** Goes under the text, and marks the word at the position. */
  readonly marker: string;
}

const BEFORE = 70;
const LENGTH = 120;
/** All that follows the scheme of a URL, or a key that takes one. */
const SECRET_IN_SETTINGS = /(?<=:\/\/|^\s*(?:db|broker|webhook) *: )\S.*/gim;
const WORD = /^(?:"[^"]*"|'[^']*'|\$?\{\{.*?\}\}|[^\s,;:()[\]{}]+)/;

/** Quotes lines of files, reading each file once. */
export class SourceLines {
  readonly #files = new Map<string, readonly string[]>();

  /** Undefined when there is no such line of text, as in a workbook. */
  excerpt({ file, line, column }: Position): Excerpt | undefined {
    const lines = this.#files.get(file) ?? linesOf(file);
    this.#files.set(file, lines);
    const whole = lines[line - 1]?.trimEnd();
    if (!whole) return undefined;
    const at = Math.min(column - 1, whole.length);
    const start = whole.length > LENGTH ? Math.max(at - BEFORE, 0) : 0;
    const before = `${start > 0 ? "…" : ""}${shown(whole.slice(start, at))}`;
    const rest = whole.slice(at, start + LENGTH);
    // A row of a table, and a line of code, are reported as a whole.
    const isWholeLine = !/\.(ya?ml|json)$/i.test(file) && whole.slice(0, at).trim() === "";
    const word = shown(isWholeLine ? rest : (WORD.exec(rest)?.[0] ?? ""));
    return {
      text: `${before}${shown(rest)}${whole.length > start + LENGTH ? "…" : ""}`,
      marker: " ".repeat(widthOf(before)) + "^".repeat(widthOf(word) || 1),
    };
  }
}

function stars(text: string): string {
  return "*".repeat(Math.min(text.length, 8));
}

function shown(text: string): string {
  return escapeControls(text.replaceAll("\t", "    "));
}

function linesOf(file: string): string[] {
  try {
    const text = readTextFile(file, DEFAULT_LIMITS);
    if (text.includes("\0")) return [];
    const quotable = basename(file) === CONFIG_FILE ? text.replace(SECRET_IN_SETTINGS, stars) : text;
    return quotable.split(/\r\n?|\n/);
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
