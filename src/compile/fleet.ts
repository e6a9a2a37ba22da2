import type { CheckedRow, DuplicateKey } from "../core/rows.js";
import type { Dag } from "../model/dag.js";
import { pastLimit } from "../model/limits.js";
import type { Value } from "../model/value.js";
import { CompiledDag } from "./compiled-dag.js";
import { type DagConfig, readDag } from "./dag/dag.js";
import { checkName } from "./dag/names.js";
import { Diagnostics } from "./diagnostics.js";
import type { Compiled, Failure } from "./file-result.js";
import type { Origin } from "./origin.js";
import { readText } from "./read/basic.js";
import { bindingOf, readBlock } from "./read/for-each.js";
import { mentionsRow } from "./read/row-reads.js";
import { RowFaults } from "./row-faults.js";
import { checkLoadedRows, type ForEach, type LoadedRows } from "./rows/index.js";
import { isFaultyBesideRows } from "./rows/inline-faults.js";
import { columnsAfter, rowSchemaOf } from "./rows/row-schema.js";
import { addRow, type Field, Pass, type RowBinding, type Scope } from "./scope.js";
import { shareWith } from "./share.js";
import { type Place, positionOf, type Scalar } from "./yaml/index.js";

const MANY_DAGS = 1000;

/** One DAG a row. The template is checked once on its own, so that whatever else goes wrong is a row's fault. */
export function compileFleet(id: Scalar, config: DagConfig, forEach: Field, file: string): Compiled {
  const { pass } = forEach.scope;
  const { diagnostics, project, inputs } = pass;
  const errors = diagnostics.errorCount;
  const broken = { dags: [], failures: [{ file, template: id.text }] };
  pass.isOursAlone = true;
  const block = inputs.loadingFleet(() => readBlock(forEach));
  if (!block?.loaded) return broken;
  const schema = rowSchemaOf(forEach.value);
  const binding = {
    ...bindingOf(block, "fleet"),
    ...(schema && { columns: columnsAfter(schema, block.loaded.columns) }),
  };
  const scope = addRow(forEach.scope, binding);
  if (!mentionsRow(id, scope)) {
    const example = id.text.includes("{{")
      ? id.text.replaceAll("{{", () => "${{")
      : `${id.text}_\${{ ${binding.name}${block.rules.key ? `.${block.rules.key}` : ""} }}`;
    const hint = `Write something like ${example}.`;
    pass.error(id, "With a for_each, the DAG's id must read the row, so that each DAG has its own.", hint);
  } else readText({ name: "id", key: id, value: id, scope });
  const { layout } = readDag(id.text, config, scope);
  if (diagnostics.errorCount > errors || id.faulty || isFaultyBesideRows(config.node)) return broken;

  const duplicates: DuplicateKey[] = [];
  const onDuplicate = (duplicate: DuplicateKey): void => void duplicates.push(duplicate);
  const rows = checkLoadedRows(block.loaded, block.rules, {
    diagnostics,
    onDuplicate,
    refine: schema?.refine,
  });
  const count = rows.length.toLocaleString("en-US");
  const hint = "For many small jobs, put the for_each on a group: one DAG, with a lane for each row.";
  if (rows.length > project.limits.dags) {
    pass.error(id, `${pastLimit(`This template makes ${count} DAGs`, "dags", project.limits)}.`, hint);
    return broken;
  }
  if (rows.length > MANY_DAGS) pass.warning(id, `This template makes ${count} DAGs.`, hint);
  if (rows.length === 0 && block.loaded.rows.length > 0 && block.fields.where)
    pass.warning(block.fields.where, '"where" leaves out every row, so this template makes no DAG.');
  const origin = { at: id, config: config.node, layout };
  const fleet = new Fleet(id, origin, block, block.loaded, binding, pass, file);
  const filesRead = inputs.files.size;
  for (const row of rows) fleet.add(row);
  for (const duplicate of duplicates) fleet.addDuplicate(duplicate);
  inputs.rowsNameFiles ||= inputs.files.size > filesRead;
  return fleet.finish();
}

class Fleet {
  readonly #dags: CompiledDag[] = [];
  readonly #failures: Failure[] = [];
  readonly #places = new Map<string, Place>();
  readonly #reusable = new Map<string, CompiledDag>();
  readonly #earlier: ReadonlyMap<string, CompiledDag> | undefined;
  /** The id of a row whose cells are empty or null. */
  readonly #emptyIds: readonly string[];
  readonly #faults: RowFaults;

  constructor(
    private readonly id: Scalar,
    private readonly origin: Origin,
    private readonly block: ForEach,
    private readonly loaded: LoadedRows,
    private readonly binding: RowBinding,
    private readonly templatePass: Pass,
    private readonly file: string,
  ) {
    this.#emptyIds = ["", "None"].map((blank) => id.text.replace(/\$\{\{.*?\}\}/gs, blank));
    const earlier = templatePass.inputs.earlierFleets.find(({ template }) => template === id.text);
    this.#earlier =
      earlier && String(earlier.columns) === String(loaded.columns) ? earlier.reusable : undefined;
    this.#faults = new RowFaults(id.text, templatePass.diagnostics);
  }

  add({ position, key, row, error }: CheckedRow): void {
    const { id, file } = this;
    const at = this.loaded.placeOf(position);
    if (error === undefined && this.#reuse(key, row, at)) return;
    const pass = new Pass(id.text, this.templatePass.inputs, new Diagnostics());
    pass.isOursAlone = true;
    pass.config = this.templatePass.config;
    const scope = { pass, rows: [{ ...this.binding, row: { value: row, at } }] };
    const dagId = this.#idOf(scope, at);
    // A row that is too broken to show its key could be any of those that are now missing.
    const hasKey = this.block.rules.key !== undefined && !(error !== undefined && key.startsWith("#"));
    const failure = {
      file,
      template: id.text,
      at: positionOf(at),
      ...(dagId !== undefined && { dagId }),
      ...(hasKey && { rowKey: key }),
    };
    if (error !== undefined) return void this.#failures.push(failure);
    const { only } = pass.project;
    if (only !== undefined && dagId !== only) return;

    const dag =
      dagId === undefined ? undefined : readDag(dagId, { at: id, node: this.origin.config }, scope).dag;
    this.#faults.addRow(pass.diagnostics.list, at, dagId);
    if (!dag || pass.diagnostics.errorCount > 0) return void this.#failures.push(failure);
    this.#places.set(dag.id, at);
    const whole: Dag = { ...dag, fleet: { template: id.text, key, as: this.binding.name, row } };
    const compiled = new CompiledDag(shareWith(this.#dags.at(-1)?.dag, whole), file, this.origin, at);
    this.#dags.push(compiled);
    if (pass.diagnostics.list.every((warning) => this.#faults.repeatsTemplate(warning)))
      this.#reusable.set(key, compiled);
  }

  addDuplicate({ key, second }: DuplicateKey): void {
    const at = positionOf(this.loaded.placeOf(second));
    this.#failures.push({ file: this.file, template: this.id.text, rowKey: key, at, isContested: true });
  }

  finish(): Compiled {
    this.#faults.report();
    const { source, columns } = this.loaded;
    const { rules, fields } = this.block;
    const table = { source, rules, columns, columnsNode: fields.columns };
    this.templatePass.inputs.fleets.push({ template: this.id.text, ...table, reusable: this.#reusable });
    return { dags: this.#dags, failures: this.#failures };
  }

  #reuse(key: string, row: Value, at: Place): boolean {
    const earlier = this.#earlier?.get(key);
    if (!earlier || this.#places.has(earlier.dag.id)) return false;
    if (JSON.stringify(earlier.dag.fleet?.row) !== JSON.stringify(row)) return false;
    const compiled = earlier.movedTo(this.origin, at);
    this.#faults.addRow([], at);
    this.#places.set(compiled.dag.id, at);
    this.#dags.push(compiled);
    this.#reusable.set(key, compiled);
    return true;
  }

  #idOf(scope: Scope, at: Place): string | undefined {
    const { id } = this;
    const { diagnostics } = scope.pass;
    const text = readText({ name: "id", key: id, value: id, scope });
    if (diagnostics.errorCount === 0 && this.#emptyIds.includes(text ?? ""))
      diagnostics.error(at, "This row has no value for the DAG's id.");
    if (diagnostics.errorCount === 0) checkName(text ?? "", "DAG", at, scope.pass);
    const first = text === undefined ? undefined : this.#places.get(text);
    if (first) {
      const message = `This row gives the DAG id "${text}", as the row on line ${positionOf(first).line} does.`;
      diagnostics.error(at, message, { related: [{ at: first, message: "That row is here." }] });
      this.#failures.push({ file: this.file, dagId: text, at: positionOf(at), isContested: true });
    }
    return diagnostics.errorCount === 0 ? text : undefined;
  }
}
