import type { Position } from "../../model/diagnostic.js";
import type { Value } from "../../model/value.js";

/** A file, or config with no file, that can turn an offset into a line and a column. */
export interface Source {
  readonly file: string;
  locate(offset: number): Position;
}

/** A position that is cheap to carry: its line and column are worked out only when asked for. */
export interface Place {
  readonly source: Source;
  readonly offset: number;
}

interface NodeBase extends Place {
  /** As written, such as `!join` or `!!python/tuple`. */
  readonly tag?: string;
  /** A fault in this node or below it, such as a duplicate key, has been reported already. */
  readonly faulty?: true;
}

/** Kept as text, so that whoever reads it can take it as the type that its key wants. */
export interface Scalar extends NodeBase {
  readonly kind: "scalar";
  readonly text: string;
  /** Written bare, so it may be a number, a boolean, a date or null. Any other scalar is text. */
  readonly plain: boolean;
  /** Set when the scalar was made from typed data, which then counts instead of the text. */
  readonly value?: Value;
}

export interface List extends NodeBase {
  readonly kind: "list";
  readonly items: readonly Node[];
}

/** Merge keys are applied. Of keys that are written twice, the first is kept. */
export interface Mapping extends NodeBase {
  readonly kind: "mapping";
  readonly entries: readonly Entry[];
}

export interface Entry {
  /** `faulty` when the key is written twice. */
  readonly key: Scalar;
  readonly value: Node;
}

export type Node = Scalar | List | Mapping;

export function positionOf(at: Place | Position): Position {
  return "source" in at ? at.source.locate(at.offset) : { file: at.file, line: at.line, column: at.column };
}

export function entryOf(node: Node | undefined, key: string): Entry | undefined {
  return node?.kind === "mapping" ? node.entries.find((entry) => entry.key.text === key) : undefined;
}

export function childOf(node: Node | undefined, key: string): Node | undefined {
  return entryOf(node, key)?.value;
}

const NULL = /^(|~|null|Null|NULL)$/;

export function isNull(node: Node): boolean {
  return node.kind === "scalar" && node.plain && node.text.length <= 4 && NULL.test(node.text);
}

/** A few words for a message, as in "must be a list, not …". */
export function describeNode(node: Node): string {
  if (node.kind !== "scalar") return `a ${node.kind}`;
  if (isNull(node)) return "empty";
  return JSON.stringify(node.text.length > 60 ? `${node.text.slice(0, 57)}...` : node.text);
}

/** `padding` is how many spaces were put before each line, by its number, to make the text parse. */
export function textSource(file: string, text: string, padding?: ReadonlyMap<number, number>): Source {
  let lineStarts: number[] | undefined;
  return {
    file,
    locate(offset) {
      lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
      let [low, high] = [0, lineStarts.length];
      while (high - low > 1) {
        const middle = (low + high) >> 1;
        if ((lineStarts[middle] ?? 0) <= offset) low = middle;
        else high = middle;
      }
      const column = offset - (lineStarts[low] ?? 0) - (padding?.get(low + 1) ?? 0) + 1;
      return { file, line: low + 1, column: Math.max(column, 1) };
    },
  };
}

/** A place that is already known by its line and column, such as a row of a table. */
export function placeAt(at: Place | Position): Place {
  return "source" in at ? at : { source: { file: at.file, locate: () => positionOf(at) }, offset: 0 };
}

export function startOfFile(file: string): Position {
  return { file, line: 1, column: 1 };
}
