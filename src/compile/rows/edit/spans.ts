/** Where each part of a JSON or YAML document starts and ends, which the compiler's own nodes do not say. */
import {
  type AliasEvent,
  COLLECTION_STYLE,
  EVENT_ID,
  getScalarValue,
  type MappingEvent,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from "js-yaml";
import type { Node as JsonNode } from "jsonc-parser";
import { library } from "../libraries.js";
import { matchAt } from "./writer.js";

export interface Span {
  readonly kind: "scalar" | "alias" | "list" | "mapping";
  readonly start: number;
  readonly end: number;
  /** In brackets or braces. */
  readonly isFlow: boolean;
  readonly hasAnchor: boolean;
  readonly parts: readonly Part[];
}

/** An item with its dash, or an entry with its key. */
export interface Part {
  readonly start: number;
  readonly key?: { readonly name: string; readonly start: number; readonly end: number };
  readonly value: Span;
}

const LEAF = { isFlow: false, hasAnchor: false, parts: [] };
export const YAML_GAP = /(?:\s|#[^\r\n]*)*/y;
export const JSON_GAP = /(?:\s|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/)*/y;

/** `start` is the offset of `text` in its file. Undefined when it is not JSON. */
export function jsonSpans(text: string, start = 0): Span | undefined {
  const spanOf = ({ type, offset, length, children = [] }: JsonNode): Span => {
    const range = { start: start + offset, end: start + offset + length };
    if (type !== "array" && type !== "object") return { ...LEAF, ...range, kind: "scalar" };
    return {
      ...LEAF,
      ...range,
      kind: type === "array" ? "list" : "mapping",
      isFlow: true,
      parts: children.map(partOf),
    };
  };
  const partOf = (node: JsonNode): Part => {
    const [key, value] = node.type === "property" ? (node.children ?? []) : [];
    const name = key && { name: key.value, start: start + key.offset, end: start + key.offset + key.length };
    return { start: start + node.offset, key: name, value: spanOf(value ?? node) };
  };
  const errors: import("jsonc-parser").ParseError[] = [];
  const root = library("jsonc-parser").parseTree(text, errors, { allowTrailingComma: true });
  return root && errors.length === 0 ? spanOf(root) : undefined;
}

/** Throws for what only a lenient parser reads. */
export function yamlSpans(text: string): Span[] {
  const events = parseEvents(text, {});
  let next = 0;
  const isAtEnd = (): boolean => events[next]?.type === EVENT_ID.POP;
  const after = (offset: number): number => offset + matchAt(YAML_GAP, text, offset).length;

  /** `place` is where a value would stand that is left empty. */
  const span = (place: number): Span => {
    const event = events[next++] as ScalarEvent | SequenceEvent | MappingEvent | AliasEvent;
    if (event.type === EVENT_ID.ALIAS)
      return { ...LEAF, kind: "alias", start: event.anchorStart - 1, end: event.anchorEnd };
    const hasAnchor = event.anchorStart !== -1;
    if (event.type === EVENT_ID.SCALAR)
      return { ...LEAF, kind: "scalar", hasAnchor, ...scalarRange(text, event, place) };
    const { start } = event;
    const kind = event.type === EVENT_ID.SEQUENCE ? "list" : "mapping";
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    const parts: Part[] = [];
    let end = start;
    while (!isAtEnd()) {
      const part = kind === "mapping" ? entry(end) : item(after(end), isFlow);
      parts.push(part);
      end = part.value.end;
    }
    next++;
    if (isFlow && "[{".includes(text.charAt(start))) {
      end = after(Math.max(end, start + 1));
      end = (text[end] === "," ? after(end + 1) : end) + 1;
    }
    return { kind, start, end, isFlow, hasAnchor, parts };
  };
  const item = (dash: number, isFlow: boolean): Part => {
    const value = span(dash + 1);
    return { start: isFlow ? value.start : dash, value };
  };
  const entry = (place: number): Part => {
    const event = events[next];
    const { start, end, hasAnchor } = span(place);
    const name = event?.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : "";
    const value = span(end + matchAt(/[ \t]*:/y, text, end).length);
    return { start, key: { name, start, end }, value: hasAnchor ? { ...value, hasAnchor } : value };
  };

  const roots: Span[] = [];
  for (; next < events.length; next++) {
    next++;
    if (!isAtEnd()) roots.push(span(0));
  }
  return roots;
}

function scalarRange(text: string, event: ScalarEvent, place: number): { start: number; end: number } {
  const { valueStart, valueEnd, style, tagStart, tagEnd, anchorEnd } = event;
  if (valueStart === -1) return { start: place, end: Math.max(place, tagEnd, anchorEnd) };
  const quote = style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED ? 1 : 0;
  // A block scalar starts at its | or >, and its trailing line breaks belong to what follows.
  if (!quote && style !== SCALAR_STYLE.PLAIN)
    return {
      start: place + matchAt(/[ \t]*/y, text, place).length,
      end: text.slice(0, valueEnd).trimEnd().length,
    };
  return { start: tagStart === -1 ? valueStart - quote : tagStart, end: valueEnd + quote };
}

/** The spans from a root down to the collection that starts at an offset. */
export function pathTo(span: Span, kind: Span["kind"], start: number): Span[] | undefined {
  if (span.kind === kind && span.start === start) return [span];
  const inner = span.parts.find(({ value }) => value.start <= start && start < value.end);
  const rest = inner && pathTo(inner.value, kind, start);
  return rest && [span, ...rest];
}

export function holdsAnchor(span: Span): boolean {
  return span.hasAnchor || span.parts.some(({ value }) => holdsAnchor(value));
}
