import { nearest } from "../model/suggest.js";
import { messageOf } from "../model/user-error.js";
import { CompiledDag } from "./compiled-dag.js";
import { readDag } from "./dag/dag.js";
import { checkName } from "./dag/names.js";
import type { Diagnostics } from "./diagnostics.js";
import type { FileInputs } from "./file-inputs.js";
import type { Compiled } from "./file-result.js";
import { compileFleet } from "./fleet.js";
import { DAG_VOCABULARY } from "./keys/vocabularies.js";
import { mergeDefaults, respellLayer } from "./merge.js";
import type { Origins } from "./origin.js";
import { readText } from "./read/basic.js";
import { isFaultyBesideRows } from "./rows/inline-faults.js";
import { Pass } from "./scope.js";
import { describeNode, type Entry, entryOf, isNull, type Mapping, type Node } from "./yaml/index.js";

/** What the DAGs of one file have in common. */
export interface FileContext {
  readonly file: string;
  readonly inputs: FileInputs;
  readonly diagnostics: Diagnostics;
  readonly origins: Origins;
  /** From the defaults files. */
  readonly defaults?: Mapping;
}

/** A key that only holds anchors. */
const NOT_A_DAG = /^(x-|\.)/;
const DAG_KEYS_AT_TOP = /^(tasks|default_args|for_each)$/;

/** The DAGs of a whole file. Undefined when a fault, which is reported, touches all of them. */
export function compileRoot(root: Node, context: FileContext): Compiled | undefined {
  const { diagnostics } = context;
  if (root.kind !== "mapping") {
    const hint = "If the file holds something else, list it in .airflowignore.";
    return diagnostics.error(root, `A file of DAGs is a mapping by DAG id, not ${describeNode(root)}.`, {
      hint,
    });
  }
  const errors = diagnostics.errorCount;
  const [first, second] = root.entries.filter(({ key }) => key.text.toLowerCase() === "default");
  if (second) diagnostics.error(second.key, 'This file has two "default" blocks.');
  const block = first && readBlock(first, diagnostics);
  const entries = root.entries.filter((entry) => entry !== first && isDag(entry, diagnostics));
  if (diagnostics.errorCount > errors || first?.key.faulty) return undefined;

  const compiled: Compiled = { dags: [], failures: [] };
  for (const entry of entries) {
    diagnostics.dagId = entry.key.text;
    const { dags, failures } = compileAlone(entry, block, context);
    for (const dag of dags) compiled.dags.push(dag);
    for (const failure of failures) compiled.failures.push(failure);
  }
  diagnostics.dagId = undefined;
  return compiled;
}

function readBlock({ key, value }: Entry, diagnostics: Diagnostics): Mapping | undefined {
  if (key.text !== "default")
    diagnostics.warning(key, `dag-factory knows "${key.text}" only as "default".`, { differs: true });
  if (value.kind === "mapping") return respellLayer(value, diagnostics);
  return isNull(value)
    ? undefined
    : diagnostics.error(value, `"default" must be a mapping, not ${describeNode(value)}.`);
}

function isDag({ key, value }: Entry, diagnostics: Diagnostics): boolean {
  const name = key.text;
  if (NOT_A_DAG.test(name) && !entryOf(value, "tasks")) return false;
  if (name === "task_groups")
    return diagnostics.warning(key, '"task_groups" does nothing outside a DAG.') ?? false;
  if (DAG_KEYS_AT_TOP.test(name) && !entryOf(value, "tasks")) {
    const hint = 'Put it under a DAG\'s id, or under "default" for every DAG in the file.';
    return (
      diagnostics.error(key, `"${name}" is a key of a DAG, but stands where a DAG's id should.`, { hint }) ??
      false
    );
  }
  const mayBeSlip =
    /^def/i.test(name) && (name === "defaults" || !entryOf(value, "tasks")) && /^\D+$/.test(name);
  if (!mayBeSlip || !nearest(name, ["default"])) return true;
  return diagnostics.error(key, `"${name}" would be a DAG of that name. Did you mean "default"?`) ?? false;
}

/** Even a fault of dagfleet's own must not take the other DAGs with it. */
function compileAlone(entry: Entry, block: Mapping | undefined, context: FileContext): Compiled {
  try {
    return compileEntry(entry, block, context);
  } catch (error) {
    const hint = "This is a fault in dagfleet. Please report it, with this DAG's config.";
    context.diagnostics.error(entry.key, `The compiler failed on this DAG: ${messageOf(error)}`, { hint });
    return failureOf(entry.key.text, context.file);
  }
}

function failureOf(id: string, file: string): Compiled {
  return { dags: [], failures: [id.includes("${{") ? { file, template: id } : { file, dagId: id }] };
}

function compileEntry({ key, value }: Entry, block: Mapping | undefined, context: FileContext): Compiled {
  const { file, inputs, diagnostics, defaults } = context;
  const nothing = { dags: [], failures: [] };
  const { only } = inputs.project;
  if (only !== undefined && key.text !== only && !key.text.includes("$")) return nothing;
  const errors = diagnostics.errorCount;
  const pass = new Pass(key.text, inputs, diagnostics);
  const scope = { pass, rows: [] };
  const isTemplate = key.text.includes("${{");
  const broken = failureOf(key.text, file);
  if (value.kind !== "mapping") {
    const hint = isNull(value) ? "For a DAG that takes everything from its defaults, write {}." : undefined;
    pass.error(key, `The DAG "${key.text}" must be a mapping of its keys, not ${describeNode(value)}.`, hint);
    return broken;
  }
  const own = respellLayer(value, diagnostics);
  const node = mergeDefaults(defaults, block, own, pass);
  if (!block && isSomethingElse(own, node)) {
    pass.warning(
      key,
      `"${key.text}" has none of a DAG's keys, so it is not one.`,
      "Start its name with x- if it only holds anchors.",
    );
    return broken;
  }

  const config = { at: key, node };
  pass.config = { ...node, entries: [{ key, value: node }] };
  const forEach = entryOf(node, "for_each");
  if (forEach && !isNull(forEach.value))
    return compileFleet(key, config, { name: "for_each", ...forEach, scope }, file);
  if (isTemplate) return pass.error(key, 'This id reads a row, but the DAG has no "for_each".') ?? broken;
  const id = checkName(readText({ name: "id", key, value: key, scope }) ?? key.text, "DAG", key, pass);
  if (only !== undefined && id !== only) return nothing;
  const { dag } = readDag(id, config, scope);
  if (diagnostics.errorCount > errors || isFaultyBesideRows(node) || key.faulty)
    return { dags: [], failures: [{ file, dagId: id }] };
  return {
    dags: [new CompiledDag(dag, file, context.origins.of(key.text, key))],
    failures: [],
  };
}

function isSomethingElse(own: Mapping, merged: Mapping): boolean {
  if (own.entries.length === 0 || own.entries.some(({ key }) => DAG_VOCABULARY.has(key.text))) return false;
  return !entryOf(merged, "tasks") && !own.entries.some(({ key }) => DAG_VOCABULARY.nearMiss(key.text));
}
