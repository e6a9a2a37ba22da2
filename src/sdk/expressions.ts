/** Writes values, rows and outputs in the expression language. */
import { UserError } from "../model/user-error.js";
import { stringLiteral } from "./escapes.js";
import { checkReach, deferredOf, describe, type OutputRead, type RowRead, type Tagged } from "./handles.js";
import type { Scope } from "./scope.js";

/** As an attribute, each of these would be a method of the row. */
const METHODS = /^(clear|copy|fromkeys|get|items|keys|pop|popitem|setdefault|update|values)$/;

export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (value === null) return "none";
  return typeof value === "string" ? stringLiteral(value) : printed(value);
}

/** A plain value that is put into a template, as text. */
export function printed(value: unknown): string {
  if (/^(string|number|bigint|boolean)$/.test(typeof value)) return String(value);
  const what = value === null || value === undefined ? value : `A value of type ${typeof value}`;
  throw new UserError(`${what} cannot be put into a template`);
}

/** A row, a part of one, or an `expr`. */
export function rowExpression(value: unknown, scope: Scope): string {
  const deferred = deferredOf(value);
  if (deferred?.kind === "row" || deferred?.kind === "expression") return expressionOf(deferred, scope);
  if (deferred)
    throw new UserError(`${describe(deferred)} cannot be in an expression, which reads only rows`);
  return literal(value);
}

export function expressionOf(deferred: RowRead | Tagged, scope: Scope): string {
  if (deferred.kind === "row") {
    checkReach(deferred, scope);
    const step = (name: string): string =>
      /^[A-Za-z]\w*$/.test(name) && !METHODS.test(name) ? `.${name}` : `[${literal(name)}]`;
    return deferred.home.rowName + deferred.path.map(step).join("");
  }
  const operands = deferred.values.map((operand) => {
    const source = rowExpression(operand, scope);
    return deferredOf(operand)?.kind === "expression" || source.startsWith("-") ? `(${source})` : source;
  });
  return String.raw({ raw: deferred.strings }, ...operands).trim();
}

export function outputExpression({ task, path, isPushed }: OutputRead): string {
  const [key, fields] = isPushed ? [`, key=${literal(path[0])}`, path.slice(1)] : ["", path];
  const steps = fields.map((name) => `[${literal(name)}]`).join("");
  return `ti.xcom_pull(task_ids=${literal(task.id)}${key})${steps}`;
}
