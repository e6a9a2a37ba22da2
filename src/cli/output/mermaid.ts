import type { Dag } from "../../model/dag.js";
import { clipped } from "./layout.js";
import { describeLanes, describeMapping, outlineOf, type Part } from "./outline.js";

/** Nodes are numbered, since a task may be named `end` or anything else that Mermaid reserves. */
export function mermaidLines(dag: Dag): string[] {
  const lines = ["flowchart LR"];
  const nodes = new Map<string, { name: string; part: Part }>();
  const draw = (parts: readonly Part[], indent: string): void => {
    for (const part of parts) {
      const name = `n${nodes.size + 1}`;
      nodes.set(part.id, { name, part });
      const repeats = part.lanes ? describeLanes(part.lanes) : part.task && describeMapping(part.task);
      const text = label(repeats ? `${part.name}: ${clipped(repeats, 60)}` : part.name);
      if (part.task) lines.push(`${indent}${name}${repeats ? `[[${text}]]` : `[${text}]`}`);
      else {
        lines.push(`${indent}subgraph ${name} [${text}]`);
        draw(part.parts, `${indent}  `);
        lines.push(`${indent}end`);
      }
    }
  };
  draw(outlineOf(dag), "  ");
  for (const { name, part } of nodes.values()) {
    const rule = (part.lanes ?? part.task)?.triggerRule;
    const arrow = rule === "all_success" ? "-->" : `-.->|${rule}|`;
    for (const id of part.upstream) lines.push(`  ${nodes.get(id)?.name} ${arrow} ${name}`);
  }
  return lines;
}

function label(text: string): string {
  return `"${text.replace(/[^\p{L}\p{N} _.,:+×…-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}
