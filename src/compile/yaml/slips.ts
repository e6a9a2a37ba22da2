import { findSpans } from "./spans.js";

export interface Slip {
  readonly offset: number;
  readonly message: string;
  readonly hint?: string;
}

export const UNQUOTED_TEMPLATE =
  "A value that starts with {{ must be in quotes, or YAML reads it as a mapping.";

const VALUE = /^\s*(?:- +)*(?:[^\s"'[{][^:]*: +)?/;

/** Puts what the parser refused in the terms of the slip that most likely caused it. */
export function explainSyntaxError(text: string, offset: number, reason: string): Slip {
  const lineStart = offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
  const line = /^.{0,1000}/.exec(text.slice(lineStart, lineStart + 1000))?.[0] ?? "";
  const slip = (message: string, hint?: string): Slip => ({ offset, message, hint });
  if (/^ *\t/.test(line)) return slip("This line is indented with a tab.", "YAML takes only spaces.");
  const conflict = text.search(/^<{7} /m);
  if (conflict !== -1) return { offset: conflict, message: "The file holds an unresolved merge conflict." };
  const fence = text.search(/^```/m);
  if (fence !== -1)
    return { offset: fence, message: "This is a Markdown code fence, not YAML.", hint: "Remove the line." };
  const hardSpace = text.search(/(?<=^ {0,200}|^ {0,200}-|^[ \w-]{1,200}:)\u00a0/m);
  if (hardSpace !== -1) {
    return {
      offset: hardSpace,
      message: "This is a no-break space, as pasting from a web page leaves.",
      hint: "Type a plain space.",
    };
  }
  if (reason.startsWith("null byte")) return slip("The file is not UTF-8 text.", "Save it as UTF-8.");
  return (
    unclosed(text, offset) ??
    unquoted(line, lineStart, reason) ??
    missingColon(text, lineStart, line) ??
    (/escape sequence|hexadecimal/.test(reason)
      ? slip("In double quotes a backslash starts an escape.", "Use single quotes, or double the backslash.")
      : slip(`This is not valid YAML: ${reason}.`, hintFor(reason)))
  );
}

function hintFor(reason: string): string | undefined {
  return /indentation|end of the stream/.test(reason)
    ? "Check that the line starts in the same column as the entries beside it."
    : undefined;
}

function unclosed(text: string, offset: number): Slip | undefined {
  const span = findSpans(text).at(-1);
  if (!span || span.end !== undefined || span.start > offset) return undefined;
  const opener = text.charAt(span.start);
  const what = "[{".includes(opener) ? `bracket ${opener}` : `quote ${opener}`;
  return { offset: span.start, message: `The ${what} that opens here is never closed.` };
}

function unquoted(line: string, lineStart: number, reason: string): Slip | undefined {
  const lead = VALUE.exec(line)?.[0] ?? "";
  const value = line.slice(lead.length).split(" #")[0]?.trimEnd() ?? "";
  const offset = lineStart + lead.length;
  const hint = `Write ${value.includes('"') ? `'${value.replaceAll("'", "''")}'` : `"${value}"`}.`;
  if (/^(?:[@`%]|\*(?![\w-]+$))/.test(value)) {
    return { offset, message: `A value that starts with ${value[0]} must be in quotes.`, hint };
  }
  if (/^\{[{%]/.test(value)) return { offset, message: UNQUOTED_TEMPLATE, hint };
  if (reason.startsWith("missed comma") && /\{\{|\w\[/.test(value)) {
    return { offset, message: "Inside [ ] or { }, a value that holds brackets or braces must be in quotes." };
  }
  if (/: +$/.test(lead) && /^[^"'[{&!|>].*:( |$)/.test(value)) {
    return { offset, message: 'A value that holds ": " must be in quotes.', hint };
  }
  return undefined;
}

const BARE_WORDS = /^( *)[A-Za-z_][^:#]*$/;

/** The parser notices a forgotten colon on that line or on the next. */
function missingColon(text: string, lineStart: number, line: string): Slip | undefined {
  const before = text.slice(Math.max(0, lineStart - 1000), lineStart).trimEnd();
  const previous = before.slice(before.lastIndexOf("\n") + 1);
  const previousStart = Math.max(0, lineStart - 1000) + before.length - previous.length;
  for (const [start, words] of [
    [lineStart, line],
    [previousStart, previous],
  ] as const) {
    const indent = BARE_WORDS.exec(words)?.[1];
    if (indent !== undefined) {
      const message = `${JSON.stringify(words.trim())} is not a key with a value: a colon seems to be missing.`;
      return { offset: start + indent.length, message };
    }
  }
  return undefined;
}
