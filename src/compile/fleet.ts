import type { CheckedRow } from "../core/rows.js";
import type { Dag } from "../model/dag.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { pastLimit } from "../model/limits.js";
import { CompiledDag } from "./compiled-dag.js";
import { type DagConfig, readDag } from "./dag/dag.js";
import { checkName } from "./dag/names.js";
import { Diagnostics } from "./diagnostics.js";
import type { Failure } from "./file-result.js";
import type { Origin } from "./origin.js";
import { readText } from "./read/basic.js";
import { bindingOf, readBlock } from "./read/for-each.js";
import { mentionsRow } from "./read/row-reads.js";
import { checkLoadedRows, type ForEach, type LoadedRows } from "./rows/index.js";
import { addRow, type Field, Pass, type RowBinding, type Scope } from "./scope.js";
import { shareWith } from "./share.js";
import { type Node, type Place, positionOf, type Scalar } from "./yaml/index.js";

export interface Compiled {
  readonly dags: CompiledDag[];
  readonly failures: Failure[];
}

const MANY_DAGS = 1000;

/** One DAG a row. The template is checked once on its own, so that whatever else goes wrong is a row's fault. */
export function compileFleet(id: Scalar, config: DagConfig, forEach: Field, file: string): Compiled {
  const { pass } = forEach.scope;
  const { diagnostics, project } = pass;
  const errors = diagnostics.errorCount;
  const broken = { dags: [], failures: [{ file, template: id.text }] };
  pass.isOursAlone = true;
  const block = readBlock(forEach);
  if (!block?.loaded) return broken;
  const binding = bindingOf(block, "fleet");
  const scope = addRow(forEach.scope, binding);
  if (!mentionsRow(id, scope)) {
    const hint = `Write something like ${id.text}_\${{ ${binding.name}${block.rules.key ? `.${block.rules.key}` : ""} }}.`;
    pass.error(id, "With a for_each, the DAG's id must read the row, so that each DAG has its own.", hint);
  } else readText({ name: "id", key: id, value: id, scope });
  const { layout } = readDag(id.text, config, scope);
  if (diagnostics.errorCount > errors || id.faulty || isFaultyAround(config.node, block.fields.rows))
    return broken;

  const rows = checkLoadedRows(block.loaded, block.rules, { diagnostics });
  const count = rows.length.toLocaleString("en-US");
  const hint = "For many small jobs, put the for_each on a group: one DAG, with a lane for each row.";
  if (rows.length > project.limits.dags) {
    pass.error(id, `${pastLimit(`This template makes ${count} DAGs`, "dags", project.limits)}.`, hint);
    return broken;
  }
  if (rows.length > MANY_DAGS) pass.warning(id, `This template makes ${count} DAGs.`, hint);
  const origin = { at: id, config: config.node, layout };
  const fleet = new Fleet(id, origin, block, block.loaded, binding, pass, file);
  for (const row of rows) fleet.add(row);
  return fleet.finish();
}

/** A fault in the YAML of an inline row is that row's alone. */
function isFaultyAround(node: Node, rows: Node): boolean {
  if (!node.faulty || (node.source === rows.source && node.offset === rows.offset && node.kind === rows.kind))
    return false;
  const parts = node.kind === "mapping" ? node.entries.flatMap(({ key, value }) => [key, value]) : [];
  const faulty = parts.filter((part) => part.faulty);
  return faulty.length === 0 || faulty.some((part) => isFaultyAround(part, rows));
}

class Fleet {
  readonly #dags: CompiledDag[] = [];
  readonly #failures: Failure[] = [];
  readonly #places = new Map<string, Place>();
  /** Faults that show in the template's text, with the rows that bring them out. */
  readonly #faults = new Map<string, { fault: Diagnostic; rows: { at: Place; dagId?: string }[] }>();
  #tried = 0;

  constructor(
    private readonly id: Scalar,
    private readonly origin: Origin,
    private readonly block: ForEach,
    private readonly loaded: LoadedRows,
    private readonly binding: RowBinding,
    private readonly templatePass: Pass,
    private readonly file: string,
  ) {}

  add({ position, key, row, error }: CheckedRow): void {
    const { id, file } = this;
    const at = this.loaded.placeOf(position);
    const pass = new Pass(id.text, this.templatePass.inputs, new Diagnostics());
    pass.isOursAlone = true;
    const scope = { pass, rows: [{ ...this.binding, row: { value: row, at } }] };
    const dagId = this.#idOf(scope, at);
    // A row that is too broken to show its key could be any of those that are now missing.
    const hasKey = this.block.rules.key !== undefined && !(error !== undefined && key.startsWith("#"));
    const failure = {
      file,
      template: id.text,
      ...(dagId !== undefined && { dagId }),
      ...(hasKey && { rowKey: key }),
    };
    if (error !== undefined) return void this.#failures.push(failure);
    const { only } = pass.project;
    if (only !== undefined && dagId !== only) return;

    const dag =
      dagId === undefined ? undefined : readDag(dagId, { at: id, node: this.origin.config }, scope).dag;
    this.#tried++;
    for (const diagnostic of pass.diagnostics.list) this.#take(diagnostic, at, dagId);
    if (!dag || pass.diagnostics.errorCount > 0) return void this.#failures.push(failure);
    this.#places.set(dag.id, at);
    const whole: Dag = { ...dag, fleet: { template: id.text, key, as: this.binding.name, row } };
    this.#dags.push(new CompiledDag(shareWith(this.#dags.at(-1)?.dag, whole), file, this.origin, at));
  }

  finish(): Compiled {
    const { diagnostics } = this.templatePass;
    for (const { fault, rows } of this.#faults.values()) {
      if (rows.length === this.#tried && rows.length > 1) diagnostics.add({ ...fault, dagId: this.id.text });
      else {
        const related = [{ ...positionOf(fault), message: "The template is at fault here for this row." }];
        for (const { at, dagId } of rows) diagnostics.add({ ...fault, ...positionOf(at), dagId, related });
      }
    }
    return { dags: this.#dags, failures: this.#failures };
  }

  #idOf(scope: Scope, at: Place): string | undefined {
    const { id } = this;
    const { diagnostics } = scope.pass;
    const text = readText({ name: "id", key: id, value: id, scope });
    if (diagnostics.errorCount === 0) checkName(text ?? "", "DAG", at, scope.pass);
    const first = text === undefined ? undefined : this.#places.get(text);
    if (first) {
      const message = `This row gives the DAG id "${text}", as the row on line ${positionOf(first).line} does.`;
      diagnostics.error(at, message, { related: [{ at: first, message: "That row is here." }] });
    }
    return diagnostics.errorCount === 0 ? text : undefined;
  }

  #take(diagnostic: Diagnostic, at: Place, dagId = this.id.text): void {
    const { diagnostics } = this.templatePass;
    const row = positionOf(at);
    const isAtRow =
      diagnostic.file === row.file && diagnostic.line === row.line && diagnostic.column === row.column;
    if (isAtRow || diagnostic.severity === "warning") {
      diagnostics.add({ ...diagnostic, dagId: isAtRow ? dagId : this.id.text });
      return;
    }
    const identity = JSON.stringify([positionOf(diagnostic), diagnostic.message]);
    const shared = this.#faults.get(identity) ?? { fault: diagnostic, rows: [] };
    this.#faults.set(identity, shared);
    shared.rows.push({ at, dagId });
  }
}
