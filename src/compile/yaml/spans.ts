/** A bracketed or quoted value that goes on past its first line. */
export interface Span {
  readonly start: number;
  /** Absent when it is never closed. */
  readonly end?: number;
  readonly column: number;
}

// What may stand before a value on its line: indentation, dashes, a key, an anchor and a tag.
const LEAD =
  /( *)((?:[-?:] +)*)((?:"[^"\n]*" *|'[^'\n]*' *|[^\s"'[{#|>][^\n#]*?):(?:[ \t]+|(?=[\r\n]|$)))?(?:[&!]\S*[ \t]*){0,2}/y;
const REST_IS_BLANK = /[ \t]*(?:[#\r\n]|$)/y;

/** Finds spans without parsing, so it works on text that the parser refuses. Stops at an unclosed one. */
export function findSpans(text: string): Span[] {
  const spans: Span[] = [];
  let parentIndent = -1;
  let inScalar = false;
  for (let lineStart = 0; lineStart < text.length; ) {
    LEAD.lastIndex = lineStart;
    const [lead = "", indent = "", dashes = "", key] = LEAD.exec(text) ?? [];
    let position = lineStart + lead.length;
    const isBlank = lead === indent && restIsBlank(text, position);
    if (!isBlank && !(inScalar && indent.length > parentIndent)) {
      if (key) parentIndent = indent.length + dashes.length;
      else if (dashes) parentIndent = indent.length + dashes.trimEnd().length - 1;
      const opens = "[{\"'".includes(text[position] ?? " ");
      inScalar = !opens && !restIsBlank(text, position);
      if (opens) {
        const span = { start: position, column: lead.length };
        const end = endOfValue(text, position);
        if (end === undefined) return [...spans, span];
        if (end > endOfLine(text, position)) {
          if (!restIsBlank(text, end)) return [...spans, span];
          spans.push({ ...span, end });
        }
        position = end;
      }
    }
    lineStart = endOfLine(text, position) + 1;
  }
  return spans;
}

/**
 * PyYAML lets the lines of a span, its closing bracket above all, stand at any indentation, and many
 * files rely on that. The parser holds to the standard, so those lines are moved right for it.
 */
export function indentSpans(text: string, spans: readonly Span[]): [string, Map<number, number>] {
  const padding = new Map<number, number>();
  const pending = spans.values();
  let span: Span | undefined = pending.next().value;
  let offset = 0;
  const lines = text.split("\n").map((line, index) => {
    while (span?.end !== undefined && span.end <= offset) span = pending.next().value;
    const width = span?.end !== undefined && span.start < offset ? Math.min(span.column, MAX_PADDING) : 0;
    offset += line.length + 1;
    if (width === 0 || line.trim() === "") return line;
    padding.set(index + 1, width);
    return " ".repeat(width) + line;
  });
  return [lines.join("\n"), padding];
}

const MAX_PADDING = 64;

function restIsBlank(text: string, position: number): boolean {
  REST_IS_BLANK.lastIndex = position;
  return REST_IS_BLANK.test(text);
}

function endOfLine(text: string, position: number): number {
  const end = text.indexOf("\n", position);
  return end === -1 ? text.length : end;
}

function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  let previous = "[";
  for (let position = start; position < text.length; position++) {
    const char = text.charAt(position);
    if (" \t\r\n".includes(char)) continue;
    if (char === "#" && /\s/.test(text.charAt(position - 1))) {
      position = endOfLine(text, position);
      continue;
    }
    if (char === "[" || char === "{") depth++;
    else if (char === "]" || char === "}") depth--;
    else if ("\"'".includes(char) && "[{,:".includes(previous)) position = closingQuote(text, position);
    if (depth === 0 && position < text.length) return position + 1;
    previous = char;
  }
  return undefined;
}

function closingQuote(text: string, start: number): number {
  const quote = text[start];
  let position = start + 1;
  for (; position < text.length; position++) {
    const isEscape = quote === '"' ? text[position] === "\\" : text.startsWith("''", position);
    if (isEscape) position++;
    else if (text[position] === quote) break;
  }
  return position;
}
