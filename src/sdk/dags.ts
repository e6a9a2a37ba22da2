import { UserError } from "../model/user-error.js";
import { type Config, type ConfigEntry, mapping } from "./config.js";
import { DagDefinition } from "./definition.js";
import { encode } from "./encode.js";
import { observer } from "./observer.js";
import type { DagOptions } from "./option-types.js";
import { encodeOptions } from "./options.js";
import { columnsOf, type RowSchema, type SchemaRow } from "./row-schema.js";
import type { Columns, FixedRows, RowOf, RowOptions } from "./row-types.js";
import { type BlockOptions, forEachBlock, rowNameFor, rowOf } from "./rows.js";
import { currentScope, Draft, type Scope, within } from "./scope.js";
import type { Ref, Row } from "./value-types.js";

type None = Record<never, never>;
type DagId = string | Ref<string, "row">;
type FleetRow<Source, Declared, Schema> = Schema extends RowSchema
  ? SchemaRow<Schema>
  : RowOf<Source, Declared>;

export interface FleetOptions<Source, Declared, Schema>
  extends RowOptions<Source, FleetRow<Source, Declared, Schema>> {
  /** A zod schema for one row. A row that it refuses is reported at its line, and hurts no other. */
  readonly schema?: Schema;
  /** As in YAML, in place of a schema. */
  readonly columns?: Declared;
}

const definitions = new WeakMap<Draft, DagDefinition>();

/** A DAG, whose tasks are those that `body` makes. Export it. */
export function dag(id: DagId, body: () => void): DagDefinition;
export function dag(id: DagId, options: DagOptions, body: () => void): DagDefinition;
export function dag(id: DagId, ...rest: [() => void] | [DagOptions, () => void]): DagDefinition {
  const [options, body] = rest.length === 1 ? [{}, ...rest] : rest;
  const fleet = currentScope();
  if (!fleet) return define((root, definition) => build(id, options, body, root, definition));
  const definition = definitions.get(fleet.draft) as DagDefinition;
  if (definition.id !== undefined)
    throw new UserError("A dag() cannot be in another, and a fleet() takes one");
  build(id, options, body, fleet, definition);
  return definition;
}

/** One DAG for each row. `template` runs once, with a row that stands for them all. Export the fleet. */
export function fleet<
  Source extends FixedRows,
  const Declared extends Columns = None,
  Schema extends RowSchema | undefined = undefined,
>(
  options: FleetOptions<Source, Declared, Schema>,
  template: (row: Row<FleetRow<Source, Declared, Schema>>) => DagDefinition,
): DagDefinition {
  if (currentScope()) throw new UserError("A fleet() cannot be in a dag() or a fleet(). Use forEach() there");
  return define((root, definition) => {
    const { schema, columns, ...block } = options;
    if (schema && columns) throw new UserError('A fleet takes "schema" or "columns", not both');
    const inside = { draft: root.draft, parent: root, rowName: rowNameFor(block, undefined) };
    within(inside, () => template(rowOf(inside)));
    if (!definition.config) throw new UserError("The template of a fleet() must make a dag()");
    const typed: BlockOptions & { columns: unknown } = {
      ...block,
      columns: schema ? columnsOf(schema) : columns,
    };
    definition.config.entries.push(["for_each", forEachBlock(typed, inside, { scope: root, id: "" })]);
    definition.schema = schema;
  });
}

function define(fill: (root: Scope, definition: DagDefinition) => void): DagDefinition {
  const draft = new Draft();
  const definition = new DagDefinition(observer?.callSite(), draft);
  definitions.set(draft, definition);
  observer?.defined(definition);
  try {
    fill({ draft }, definition);
  } catch (thrown) {
    definition.fault = { thrown };
  }
  return definition;
}

function build(id: DagId, options: DagOptions, body: () => void, outer: Scope, into: DagDefinition): void {
  const { draft } = outer;
  into.id = encode(id, { scope: outer, isSetting: true });
  draft.name = nameOf(into.id);
  const scope = { draft, parent: outer, prefix: "" };
  const entries = encodeOptions(options, { scope, id: "" });
  const at = observer?.callSite();
  within(scope, body);
  for (const fault of draft.unfinished) throw fault;
  const members: ConfigEntry[] = [["tasks", draft.tasks.map(({ config }) => config)]];
  if (draft.groups.length > 0) members.push(["task_groups", draft.groups.map(({ config }) => config)]);
  into.config = mapping([...entries, ...members], at);
}

/** A fleet's is its template, as in `ticker_{row.symbol}`. */
function nameOf(id: Config): string {
  if (typeof id === "string" && id.toLowerCase() === "default")
    throw new UserError(`A DAG cannot be named "${id}", which in config means the defaults of a file`);
  if (typeof id === "string") return id;
  if (typeof id !== "object" || id === null || !("text" in id))
    throw new UserError("A DAG's id must be text");
  return id.text.replace(/\$\{\{ (.*?) \}\}/g, "{$1}").replace(/[#/]/g, "_");
}
