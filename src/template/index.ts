import type { TemplateArg } from "../model/arg.js";
import { printJson } from "../model/json.js";
import { fieldOf, mappingOf, mergeMappings, type Value } from "../model/value.js";
import { fail, TemplateError } from "./error.js";
import type { LabelInputs, Rows, TaskInputs } from "./inputs.js";

export { TemplateError } from "./error.js";
export type { Env, LabelInputs, Lookups, Rows, TaskInputs } from "./inputs.js";

// So far an expression is only a dotted path. The signatures are the lasting part.
const ROW_TAG = /\$\{\{\s*(.*?)\s*\}\}/g;
const ANY_TAG = /\$?\{\{\s*(.*?)\s*\}\}/g;

export interface RowRead {
  readonly name: string;
  /** Absent when the row is read whole, or the column is computed. */
  readonly column?: string;
  readonly offset: number;
  /** A missing column is no fault here: the expression asks with `default`, `is defined` or `.get`. */
  readonly optional?: true;
}

export interface TemplateUses {
  readonly jinja: boolean;
  readonly rows: boolean;
  readonly env: boolean;
  /** The source is one `${{ }}` and nothing else. */
  readonly whole: boolean;
  /** What the `${{ }}` expressions read. */
  readonly reads: readonly RowRead[];
}

export interface TaskScope {
  readonly names: Rows;
}

export function checkTemplate(arg: TemplateArg): TemplateError | undefined {
  const open = arg.jinja === false ? -1 : arg.source.lastIndexOf("{{");
  return open >= 0 && !arg.source.includes("}}", open)
    ? new TemplateError("{{ is never closed", open)
    : undefined;
}

export function checkExpression(expression: string): TemplateError | undefined {
  return expression.trim() === "" ? new TemplateError("expected an expression", 0) : undefined;
}

export function templateUses(arg: TemplateArg): TemplateUses {
  const tags = arg.rows ? [...arg.source.matchAll(ROW_TAG)] : [];
  const rest = arg.rows ? arg.source.replace(ROW_TAG, "") : arg.source;
  return {
    jinja: arg.jinja !== false && /\{[{%#]/.test(rest),
    rows: tags.length > 0,
    env: /\$\{?[A-Za-z_]/.test(rest),
    whole: tags.length === 1 && rest === "",
    reads: tags.map((tag) => {
      const [name = "", column] = (tag[1] ?? "").split(/\W+/);
      return { name, column, offset: tag.index };
    }),
  };
}

export function renderRows(source: string, rows: Rows): Value {
  const [first] = source.matchAll(ROW_TAG);
  if (first?.[0] === source) return read(first[1] ?? "", rows);
  return source.replace(ROW_TAG, (_, path: string) => valueText(read(path, rows)));
}

export function evaluateCondition(expression: string, rows: Rows): boolean {
  return Boolean(read(expression.trim(), rows));
}

export function valueText(value: Value): string {
  return typeof value === "string" ? value : printJson(value);
}

export function taskScope({ run, attempt, params }: TaskInputs): TaskScope {
  const { fleet } = run.dag;
  return {
    names: {
      ds: new Date(run.logicalDate).toISOString().slice(0, 10),
      run_id: run.id,
      params: mergeMappings(mappingOf(Object.entries(params)) as Value, run.conf),
      ti: { map_index: attempt.mapIndex, try_number: attempt.tryNumber },
      ...(fleet && { [fleet.as]: fleet.row }),
      ...attempt.rows,
    },
  };
}

export function renderValue(arg: TemplateArg, scope: TaskScope): Value {
  return fill(arg, scope, (text) => text);
}

export function renderCommand(arg: TemplateArg, scope: TaskScope): string {
  return fill(arg, scope, plainOnly);
}

export function renderSql(arg: TemplateArg, scope: TaskScope): string {
  return fill(arg, scope, plainOnly);
}

export function renderLabel(source: string, { item }: LabelInputs): string | undefined {
  const name = /^\{\{\s*task\.op_kwargs\['(\w+)'\]\s*\}\}$/.exec(source)?.[1];
  const label = name && fieldOf(fieldOf(item, "op_kwargs") ?? item, name);
  return typeof label === "string" ? label : undefined;
}

function fill(arg: TemplateArg, scope: TaskScope, put: (text: string) => string): string {
  return arg.source.replace(ANY_TAG, (_, path: string) => put(valueText(read(path, scope.names))));
}

function plainOnly(text: string): string {
  return /^[\w.-]+$/.test(text) ? text : fail("the value is not a plain word");
}

function read(path: string, names: Rows): Value {
  return path
    .split(".")
    .reduce<Value>((value, name) => fieldOf(value, name) ?? fail(`"${path}" is undefined`), names);
}
