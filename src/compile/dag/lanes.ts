import { type Arg, isArgLeaf } from "../../model/arg.js";
import type { GraphNode, LaneGroup } from "../../model/dag.js";
import { entriesOf, itemsOf, mappingOf } from "../../model/value.js";
import type { Fields } from "../keys/fields.js";
import { type ArgMode, readArg } from "../read/arg.js";
import { mismatch, readInteger, readScalar } from "../read/basic.js";
import { bindingOf, readBlock, readsOuterRow } from "../read/for-each.js";
import { mentionsRow, rowUseOf } from "../read/row-reads.js";
import { checkLoadedRows, type ForEach, valueOfRows } from "../rows/index.js";
import { addRow, type Field, type Scope, withValue } from "../scope.js";
import { entryOf, type Node } from "../yaml/index.js";
import { readInputs } from "./expansion.js";
import type { Item } from "./layout.js";
import type { Links } from "./links.js";
import { givenField } from "./operator.js";

export interface Lanes {
  /** `maxActive` is absent where it is the DAG's. */
  readonly rules: Omit<LaneGroup, keyof GraphNode | "maxActive"> & { readonly maxActive?: number };
  /** For what is inside the lanes. */
  readonly scope: Scope;
}

const NO_FAILURES = { count: 0 };

/** The lanes of a group or a task, from its `for_each` or a group's `expand`. */
export function readLanes(item: Item, fields: Fields, scope: Scope, links: Links): Lanes {
  scope.pass.isOursAlone = true;
  const mode: ArgMode = { jinja: false, reference: (text) => links.reference(item, text, undefined) };
  const [forEach, expand] = [givenField(fields, "for_each"), givenField(fields, "expand")];
  if (forEach && expand && item.kind === "group")
    scope.pass.error(expand.key, 'A group takes "for_each" or "expand", not both.');
  if (forEach) return readForEachLanes(forEach, mode);
  const inputs = expand ? readInputs(expand, (input) => readArg(input, mode)) : [];
  return {
    rules: { as: "row", rows: mappingOf(inputs) as Arg, crossProduct: true, tolerateFailures: NO_FAILURES },
    scope: addRow(scope, { name: "row", of: "lane", declared: [], columns: inputs.map(([name]) => name) }),
  };
}

function readForEachLanes(field: Field, mode: ArgMode): Lanes {
  const { value, scope } = field;
  const block = scope.pass.inputs.sharedLanes.get(value) ?? loadBlock(field);
  if (!block) {
    // What is inside is still checked, under the name that the row would have had.
    const as = entryOf(value, "as")?.value;
    const name = as?.kind === "scalar" ? as.text : "row";
    return {
      rules: { as: name, rows: [], tolerateFailures: NO_FAILURES },
      scope: addRow(scope, { name, of: "lane", declared: [] }),
    };
  }
  const part = (name: keyof ForEach["fields"]): Field | undefined => {
    const node = block.fields[name];
    return node && { ...withValue(field, node), name };
  };
  const maxActive = readInteger(part("max_active"), 1);
  return {
    rules: {
      ...block.rules,
      rows: block.loaded ? (valueOfRows(block.loaded) as Arg) : readRunTimeRows(part("rows") ?? field, mode),
      ...(maxActive && { maxActive }),
      tolerateFailures: readTolerance(part("tolerate_failures")) ?? NO_FAILURES,
    },
    scope: addRow(scope, bindingOf(block, "lane")),
  };
}

function loadBlock(field: Field): ForEach | undefined {
  const { value, scope } = field;
  const { diagnostics, inputs } = scope.pass;
  const errors = diagnostics.errorCount;
  const block = readBlock(field, (rows) => isRunTime(rows, scope));
  const { as, where = "" } = block?.rules ?? {};
  const filtersByOuterRow = scope.rows.some(({ name }) => name !== as && where.includes(name));
  // A bad row fails only its own lane, so it does not keep the DAG from running.
  if (block?.loaded && !filtersByOuterRow)
    checkLoadedRows(block.loaded, block.rules, { diagnostics, severity: "warning" });
  if (block && diagnostics.errorCount === errors && !readsOuterRow(value, scope))
    inputs.sharedLanes.set(value, block);
  return block;
}

/** A task's result, or a list in an outer row. Other text is the path of a table. */
function isRunTime(rows: Node, scope: Scope): boolean {
  if (rows.kind !== "scalar") return false;
  if (/^\+|\.output$|^X[cC]omArg\(/.test(rows.text)) return true;
  return mentionsRow(rows, scope) && rowUseOf(rows, scope)?.whole === true;
}

function readRunTimeRows(field: Field, mode: ArgMode): Arg {
  const { value, scope } = field;
  if (!isRunTime(value, scope)) return [];
  const errors = scope.pass.diagnostics.errorCount;
  const rows = readArg(field, mode);
  if (isArgLeaf(rows) || itemsOf(rows) || entriesOf(rows) || scope.pass.diagnostics.errorCount > errors)
    return rows;
  // An empty cell has no rows, and neither has the pass over a fleet's template.
  if (rows === null || rows === "" || scope.pass.isPartial) return [];
  if (!mentionsRow(value, scope)) return mismatch(field, value, "a table, a list or a task's result") ?? [];
  return (
    scope.pass.error(value, '"rows" must be a list or a mapping here.', "Give the column the type json.") ??
    []
  );
}

function readTolerance(field: Field | undefined): LaneGroup["tolerateFailures"] | undefined {
  const wanted = "a count, or a share such as 5%";
  const scalar = readScalar(field, wanted);
  if (!field || !scalar) return undefined;
  const [, count, percent] = /^(?:(\d{1,15})|(\d+(?:\.\d+)?) ?%)$/.exec(scalar.text.trim()) ?? [];
  if (count !== undefined) return { count: Number(count) };
  return percent !== undefined && Number(percent) <= 100
    ? { percent: Number(percent) }
    : mismatch(field, scalar, wanted);
}
