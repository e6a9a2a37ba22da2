import { applyEdits, type Conversion, type Edit, inOrder } from "../../compile/convert/index.js";
import { escapeControls, type Paint, printable, shortPath } from "./text.js";

const CONTEXT = 3;

/** Lines `from` up to `to`, counted from 0, and the edits that fall in them. */
interface Block {
  readonly from: number;
  to: number;
  readonly edits: Edit[];
}

/** A unified diff. It is made from the edits themselves: finding them again by comparing is quadratic. */
export function patchLines(
  { file, text, edits }: Conversion,
  paint: Paint,
  isForTerminal: boolean,
): string[] {
  const lines = splitLines(text);
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length);
  const marked = (mark: " " | "-" | "+", some: readonly string[]): string[] =>
    some.flatMap((line) => {
      const exact = mark + line.replace(/\n$/, "");
      const shown = isForTerminal ? escapeControls(exact.replace(/\r$/, "")) : exact;
      const painted = mark === " " ? shown : paint(mark === "+" ? "green" : "red", shown);
      return line.endsWith("\n") ? [painted] : [painted, "\\ No newline at end of file"];
    });

  const name = printable(shortPath(file)).replace(/^\//, "");
  const patch = [paint("bold", `--- a/${name}`), paint("bold", `+++ b/${name}`)];
  let growth = 0;
  for (const hunk of hunksOf(blocksOf(edits, starts))) {
    const first = Math.max(hunk[0].from - CONTEXT, 0);
    const newFirst = first + growth;
    let done = first;
    const body = hunk.flatMap(({ from, to, edits: own }) => {
      const [before, old] = [lines.slice(done, from), lines.slice(from, to)];
      const base = starts[from] ?? 0;
      const shifted = own.map((edit) => ({ ...edit, start: edit.start - base, end: edit.end - base }));
      const now = splitLines(applyEdits(old.join(""), shifted));
      growth += now.length - old.length;
      done = to;
      return [...marked(" ", before), ...marked("-", old), ...marked("+", now)];
    });
    const last = Math.min(done + CONTEXT, lines.length);
    patch.push(
      paint("cyan", `@@ -${first + 1},${last - first} +${newFirst + 1},${last + growth - newFirst} @@`),
    );
    for (const line of [...body, ...marked(" ", lines.slice(done, last))]) patch.push(line);
  }
  return patch;
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function blocksOf(edits: readonly Edit[], starts: readonly number[]): Block[] {
  const blocks: Block[] = [];
  let from = 0;
  for (const edit of inOrder(edits)) {
    while (from + 2 < starts.length && (starts[from + 1] ?? 0) <= edit.start) from++;
    let to = from + 1;
    while ((starts[to] ?? Infinity) < edit.end) to++;
    const last = blocks.at(-1);
    if (last && last.to >= from) {
      last.to = Math.max(last.to, to);
      last.edits.push(edit);
    } else blocks.push({ from, to, edits: [edit] });
  }
  return blocks;
}

function hunksOf(blocks: readonly Block[]): [Block, ...Block[]][] {
  const hunks: [Block, ...Block[]][] = [];
  for (const [index, block] of blocks.entries()) {
    const isNear = block.from - (blocks[index - 1]?.to ?? -Infinity) <= 2 * CONTEXT;
    if (isNear) hunks.at(-1)?.push(block);
    else hunks.push([block]);
  }
  return hunks;
}
