/** Changes to YAML text that leave the rest of it alone. Each gives undefined for a layout that it cannot handle. */
import { type Entry, type List, positionOf, type Scalar } from "../yaml/index.js";
import { type Edit, indentOf, type Lines } from "./text.js";

const STEP = "  ";
const KEY = /(["']?)[\w-]+\1[ \t]*:/y;
/** A value inside braces: an alias, or a scalar on one line with its anchor. */
const FLOW_VALUE = /[ \t]*(?:&\S+[ \t]+)?(?:"[^"\n]*"|'[^'\n]*'|[^\s,[\]{}]+(?: +[^\s,[\]{}#]+)*)/y;

/** Keeps the quotes, if there are any. */
export function replaceScalar(lines: Lines, scalar: Scalar, text: string): Edit[] | undefined {
  const offset = lines.offsetOf(scalar);
  const start = offset + (lines.match(/["']/y, offset) ? 1 : 0);
  return lines.text.startsWith(scalar.text, start)
    ? [{ start, end: start + scalar.text.length, text }]
    : undefined;
}

/** Turns `key: value` into `key: { ...fields, inner: value }`, in the style around it. The value is not touched. */
export function nestValue(
  lines: Lines,
  { key }: Entry,
  isInBraces: boolean,
  fields: Readonly<Record<string, string>>,
  inner: string,
): Edit[] | undefined {
  const offset = lines.offsetOf(key);
  const written = lines.match(KEY, offset)?.[0];
  if (written === undefined) return undefined;
  const afterColon = offset + written.length;
  const opening = [...Object.entries(fields).map(([name, text]) => `${name}: ${text}`), `${inner}:`];
  if (isInBraces) {
    const value = lines.match(FLOW_VALUE, afterColon)?.[0];
    if (value === undefined) return undefined;
    const space = /^\s/.test(value) ? "" : " ";
    return [insert(afterColon, ` { ${opening.join(", ")}${space}`), insert(afterColon + value.length, " }")];
  }
  const newLine = lines.newline + " ".repeat(positionOf(key).column - 1) + STEP;
  return [
    insert(afterColon, opening.map((line) => newLine + line).join("")),
    ...lines.blockUnder(key).map(({ start }) => insert(start, STEP)),
  ];
}

/** Takes out an entry that has a line to itself. A comment on that line stays. */
export function removeEntry(lines: Lines, { key }: Entry): Edit[] | undefined {
  const { start, next } = lines.lineOf(key);
  const [, indent, entry, comment] = lines.match(/( *)(\S+:(?: +\w+)? *)(#.*)?$/my, start) ?? [];
  if (indent === undefined || entry === undefined || start + indent.length !== lines.offsetOf(key))
    return undefined;
  const from = start + indent.length;
  return [comment ? { start: from, end: from + entry.length, text: "" } : { start, end: next, text: "" }];
}

/** Puts the entries of a block mapping in the place of the key that holds them. */
export function liftEntries(lines: Lines, holder: Entry): Edit[] | undefined {
  const { key, value } = holder;
  const removal = removeEntry(lines, holder);
  if (!removal || value.kind !== "mapping") return removal;
  const depth = positionOf(value).column - positionOf(key).column;
  const moved = lines.blockUnder(key).filter((line) => indentOf(line) >= depth);
  return [...removal, ...moved.map(({ start }) => ({ start, end: start + depth, text: "" }))];
}

/** Turns `!tag [...]` into a mapping of `name` to the list. */
export function tagToKey(lines: Lines, list: List, name: string, owner?: Scalar): Edit[] | undefined {
  const { tag = "" } = list;
  const start = lines.text.lastIndexOf(tag, lines.offsetOf(list));
  const end = start + tag.length;
  const isFlow = lines.match(/[ \t]*\[/y, end) !== null;
  const line = owner && lines.lineOf(owner);
  if (!owner || !line || start >= line.next) return [{ start, end, text: `${name}:` }];
  // A block list may stand at the same depth as its key, so the new key goes just where the items are.
  const column = positionOf(owner).column - 1;
  const isLevel = !isFlow && positionOf(list).column - 1 === column;
  if (isLevel) return undefined;
  const depth = isFlow ? column + STEP.length : positionOf(list).column - 1;
  const from = start - (/[ \t]*$/.exec(lines.text.slice(line.start, start))?.[0].length ?? 0);
  return [{ start: from, end, text: `${lines.newline}${" ".repeat(depth)}${name}:` }];
}

function insert(at: number, text: string): Edit {
  return { start: at, end: at, text };
}
