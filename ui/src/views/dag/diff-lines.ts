import { structuredPatch } from "diff";

const GIVE_UP_MS = 2000;

export interface DiffLine {
  readonly sign: "+" | "-" | " " | "@";
  readonly text: string;
}

/** The keys that a line of YAML stands under, as in `tasks › load`. */
function keysAbove(lines: readonly string[], index: number): string {
  const keys: string[] = [];
  let indent = lines[index]?.search(/\S/) ?? 0;
  for (let at = index - 1; at >= 0 && indent > 0; at--) {
    const line = lines[at] ?? "";
    const own = line.search(/\S/);
    if (own < 0 || own >= indent) continue;
    indent = own;
    keys.unshift(line.trim().replace(/:.*$/, ""));
  }
  return keys.join(" › ");
}

/** Each change between two YAML texts, under a heading that says where it is. Undefined if they differ too much to compare. */
export function diffLines(before: string, after: string): DiffLine[] | undefined {
  const [beforeLines, afterLines] = [before.split("\n"), after.split("\n")];
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: GIVE_UP_MS });
  return patch?.hunks.flatMap(({ oldStart, newStart, lines }): DiffLine[] => {
    const first = lines.findIndex((line) => !line.startsWith(" "));
    const where = lines[first]?.startsWith("-")
      ? keysAbove(beforeLines, oldStart - 1 + first)
      : keysAbove(afterLines, newStart - 1 + first);
    return [
      { sign: "@", text: where || "The DAG" },
      ...lines.map((line) => ({ sign: line[0] as DiffLine["sign"], text: line.slice(1) })),
    ];
  });
}
