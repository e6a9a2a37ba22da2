import type { Node, Place, Source } from "../yaml/index.js";

/** Marks nodes that were filled in. They are data, and never read as `$VAR`, `+task`, a template or an object. */
interface FinalSource extends Source {
  readonly filledFrom: "row" | "environment" | "code";
}

export function finalPlace({ source, offset }: Place, filledFrom: FinalSource["filledFrom"]): Place {
  const final: FinalSource = { file: source.file, locate: (at) => source.locate(at), filledFrom };
  return { source: final, offset };
}

export function isFinal(node: Node): boolean {
  return (node.source as Partial<FinalSource>).filledFrom !== undefined;
}

export function isFromRow(node: Node): boolean {
  return (node.source as Partial<FinalSource>).filledFrom === "row";
}

/** A plain value in a `*.dag.ts` file. */
export function isFromCode({ source }: Place): boolean {
  return (source as Partial<FinalSource>).filledFrom === "code";
}
