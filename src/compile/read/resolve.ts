import type { Value } from "../../model/value.js";
import { type Env, type Rows, renderRows, TemplateError } from "../../template/index.js";
import { unwrap } from "../dag-factory/wrappers.js";
import type { Field, Scope } from "../scope.js";
import { isNull, type Node, nodeFromValue, type Scalar } from "../yaml/index.js";
import { finalPlace, isFinal, isFromRow } from "./final.js";
import { mentionsRow, rowUseOf } from "./row-reads.js";

/** A `${{ }}`, which is passed over, or else `$NAME` or `${NAME}`. */
const VARIABLE = /\$\{\{(?:[^$]|\$(?!\{\{))*?\}\}|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}/g;

export const MISFIT = "This row does not fit the template: ";

export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].flatMap((match) => match[1] ?? match[2] ?? []);
}

export function envValue(env: Env, name: string): string | undefined {
  return Object.hasOwn(env, name) ? env[name] : undefined;
}

/**
 * A value that must be known now, with `$VAR` and the fleet's row filled in. Undefined when it is at
 * fault, which is reported, or reads a row that this pass does not have.
 */
export function resolve({ name, value, scope }: Field): Node | undefined {
  const node = unwrap(value, scope.pass);
  if (node.kind !== "scalar" || !node.text.includes("$") || isFinal(node)) return node;
  if (!mentionsRow(node, scope)) {
    warnOfRowOutsideForEach(node, scope);
    const text = fillVariables(node, scope, (value) => value);
    return text === node.text ? node : { ...node, ...finalPlace(node, "environment"), text };
  }
  const use = rowUseOf(node, scope);
  if (use?.readsLane) {
    const hint = "A lane's row can go into arguments, and into settings such as retries, pool and queue.";
    return scope.pass.error(
      node,
      `"${name}" is the same for every lane, so it cannot read a lane's row.`,
      hint,
    );
  }
  const row = scope.rows.at(-1)?.row;
  const rendered = use && renderForFleet(node, scope);
  return row && rendered !== undefined ? nodeFromValue(rendered, finalPlace(row.at, "row")) : undefined;
}

/** As `resolve`, and also undefined when there is no value: null, or an empty cell. */
export function resolveGiven(field: Field | undefined): Node | undefined {
  const node = field && resolve(field);
  return node && !isNull(node) && !isEmptyCell(node) ? node : undefined;
}

export function isEmptyCell(node: Node): boolean {
  return isFromRow(node) && node.kind === "scalar" && (isNull(node) || node.text.trim() === "");
}

/** The value of text whose `${{ }}` read only the fleet's row. A fault is the row's. */
export function renderForFleet(scalar: Scalar, scope: Scope): Value | undefined {
  const fleet = scope.rows.at(-1);
  scope.pass.rowReads++;
  if (!fleet?.row) return undefined;
  const names: Record<string, Value> = { [fleet.name]: fleet.row.value };
  // A variable goes in as one more value, so that neither it nor the row is read a second time.
  const source = fillVariables(scalar, scope, (value, name) => {
    names[`env__${name}`] = value;
    return `\${{ env__${name} }}`;
  });
  try {
    return renderRows(source, names satisfies Rows);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return scope.pass.diagnostics.error(fleet.row.at, MISFIT + error.message, {
      related: [{ at: scalar, message: "The template reads it here." }],
    });
  }
}

function fillVariables(
  scalar: Scalar,
  { pass }: Scope,
  put: (value: string, name: string) => string,
): string {
  if (!/\$\{?[A-Za-z_]/.test(scalar.text)) return scalar.text;
  return scalar.text.replace(VARIABLE, (match, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return match;
    const value = envValue(pass.project.env, name);
    if (value !== undefined) return put(value, name);
    if (/^[A-Z][A-Z\d_]+$/.test(name) && !scalar.text.startsWith(`${match}/dags`)) {
      pass.warning(scalar, `The variable ${name} is not set, so ${match} stays as it is written.`);
    }
    return match;
  });
}

export function warnOfRowOutsideForEach(scalar: Scalar, { pass, rows }: Scope): void {
  if (rows.length === 0 && /\$\{\{\s*row\b/.test(scalar.text)) {
    pass.warning(scalar, "${{ }} reads a row only under a for_each, and there is none here.");
  }
}
