import type { Dag } from "../model/dag.js";
import type { Position } from "../model/diagnostic.js";
import type { Value } from "../model/value.js";
import { renderRows, TemplateError, templateUses } from "../template/index.js";
import { writtenAs } from "./keys/spelling.js";
import { isAmbiguous, type Node, positionOf, type Scalar, yamlReading } from "./yaml/index.js";

export interface ResolvedValue {
  /** Keys, and positions in lists. */
  readonly path: readonly (string | number)[];
  /** As written, with `$VAR` unfilled. */
  readonly value: Value;
  readonly origin: Position;
  /** What the fleet's row makes of the value, and where that row is. */
  readonly fromRow?: { readonly value: Value; readonly origin: Position };
}

export function resolvedValues(config: Node, dag: Dag, rowAt: Position | undefined): ResolvedValue[] {
  const values: ResolvedValue[] = [];
  const visit = (node: Node, path: ResolvedValue["path"]): void => {
    if (node.kind === "scalar") {
      const value = isAmbiguous(node) ? node.text : yamlReading(node);
      const filled = fillIn(node, dag);
      const fromRow = rowAt && filled !== undefined && { value: filled, origin: rowAt };
      values.push({ path, value, origin: positionOf(node), ...(fromRow && { fromRow }) });
    } else if (node.kind === "list") {
      if (node.items.length === 0) values.push({ path, value: [], origin: positionOf(node) });
      for (const [index, item] of node.items.entries()) visit(item, [...path, index]);
    } else {
      if (node.entries.length === 0) values.push({ path, value: {}, origin: positionOf(node) });
      for (const { key, value } of node.entries) visit(value, [...path, writtenAs(key)]);
    }
  };
  visit(config, []);
  return values;
}

function fillIn({ text }: Scalar, { fleet, laneGroups }: Dag): Value | undefined {
  // Where lanes use the same name, the text alone does not tell whose row it reads.
  if (!fleet || !text.includes("${{") || laneGroups.some(({ as }) => as === fleet.as)) return undefined;
  try {
    const { reads } = templateUses({ $: "template", source: text, rows: true, jinja: false });
    return reads.every(({ name }) => name === fleet.as)
      ? renderRows(text, { [fleet.as]: fleet.row })
      : undefined;
  } catch (error) {
    if (error instanceof TemplateError) return undefined;
    throw error;
  }
}
