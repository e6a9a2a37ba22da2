/** Adding to and taking from a list or a mapping, in brackets or as a block, with the text around it left alone. */
import type { Edit } from "../../convert/text.js";
import { JSON_GAP, type Part, type Span, YAML_GAP } from "./spans.js";
import { insertion, lineEnd, lineRemoval, lineStart, matchAt, newlineAt } from "./writer.js";

const STEP = "  ";
const NOTHING_MORE = /^[ \t]*($|#|\/\/)/;

export class Collections {
  private readonly gap: RegExp;

  constructor(
    readonly text: string,
    readonly isYaml: boolean,
  ) {
    this.gap = isYaml ? YAML_GAP : JSON_GAP;
  }

  /** Each of `texts` is an entry, or an item with its dash. */
  append({ start, isFlow, parts }: Span, texts: readonly string[]): Edit[] {
    if (texts.length === 0) return [];
    const last = parts.at(-1);
    if (!last) return [insertion(start + 1, texts.join(", "))];
    const { end } = last.value;
    const lines = texts.map((text) => this.breakTo(last.start) + text);
    if (!isFlow) return [insertion(lineEnd(this.text, end), lines.join(""))];
    if (!this.startsLine(last.start))
      return [insertion(end, texts.map((text) => this.commaOf(parts) + text).join(""))];
    const comma = this.commaAfter(end);
    const from = comma === undefined ? end : comma + 1;
    const at = this.endsLine(from) ? lineEnd(this.text, from) : from;
    if (comma !== undefined) return [insertion(at, `${lines.join(",")},`)];
    return [insertion(end, ","), insertion(at, lines.join(","))];
  }

  remove({ kind, isFlow, parts }: Span, position: number, isRoot: boolean): Edit[] {
    const { start, value } = parts[position] as Part;
    if (!isFlow && parts.length > 1) return [lineRemoval(this.text, start, value.end)];
    // A block list may stand level with its key, where brackets may not.
    if (!isFlow)
      return [
        {
          start,
          end: lineEnd(this.text, value.end),
          text: kind === "mapping" ? "{}" : isRoot ? "[]" : `${STEP}[]`,
        },
      ];

    const comma = this.commaAfter(value.end);
    const end = comma === undefined ? value.end : comma + 1;
    const previous = parts[position - 1]?.value.end;
    const earlierComma =
      comma === undefined && previous !== undefined ? this.commaAfter(previous) : undefined;
    const tidying =
      earlierComma === undefined ? [] : [{ start: earlierComma, end: earlierComma + 1, text: "" }];
    if (this.startsLine(start) && this.endsLine(end)) return [...tidying, lineRemoval(this.text, start, end)];
    if (earlierComma === undefined)
      return [
        { start, end: end + (comma === undefined ? 0 : matchAt(/ */y, this.text, end).length), text: "" },
      ];
    const isBare = /^,\s*$/.test(this.text.slice(earlierComma, start));
    return isBare ? [{ start: earlierComma, end, text: "" }] : [...tidying, { start, end, text: "" }];
  }

  /** Puts `text` in the place of an entry's or an item's value. */
  replaceValue(part: Part, text: string): Edit {
    const { start, key, value } = part;
    if (key) return { start: key.end, end: value.end, text: this.colonOf(part) + text };
    return { start: value.start, end: value.end, text: value.start === start + 1 ? ` ${text}` : text };
  }

  colonOf(part: Part | undefined): string {
    const written = part?.key ? this.text.slice(part.key.end, part.value.start) : "";
    return (this.isYaml ? /^ *:[ \t]+$/ : /^\s*:\s*$/).test(written) ? written : ": ";
  }

  /** A mapping of these entries, laid out as `model` is. */
  mappingLike(model: Span | undefined, entries: readonly string[]): string {
    const [first, last] = [model?.parts[0], model?.parts.at(-1)];
    if (entries.length === 0) return "{}";
    if (model?.kind !== "mapping" || !first || !last) return `{ ${entries.join(", ")} }`;
    if (!model.isFlow) return entries.join(this.breakTo(first.start));
    const closing = /\s*$/.exec(this.text.slice(last.value.end, model.end - 1))?.[0];
    if (!this.startsLine(first.start))
      return `{${closing}${entries.join(this.commaOf(model.parts))}${closing}}`;
    return `{${entries.map((entry) => this.breakTo(first.start) + entry).join(",")}${closing}}`;
  }

  /** A line break, and the indentation that leads to the column of `offset`. */
  breakTo(offset: number): string {
    return (
      newlineAt(this.text, offset) + this.text.slice(lineStart(this.text, offset), offset).replace(/\S/g, " ")
    );
  }

  private commaOf([first, second]: readonly Part[]): string {
    const written = first && second ? this.text.slice(first.value.end, second.start) : "";
    return written === "," ? written : ", ";
  }

  private commaAfter(offset: number): number | undefined {
    const next = offset + matchAt(this.gap, this.text, offset).length;
    return this.text[next] === "," ? next : undefined;
  }

  private startsLine(offset: number): boolean {
    return this.text.slice(lineStart(this.text, offset), offset).trim() === "";
  }

  private endsLine(offset: number): boolean {
    return NOTHING_MORE.test(this.text.slice(offset, lineEnd(this.text, offset)));
  }
}
