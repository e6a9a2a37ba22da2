import { OPERATORS } from "../../operators/index.js";
import { OBSOLETE_TASK_KEY } from "../dag-factory/old-keys.js";
import { type Fields, fieldsOf } from "../keys/fields.js";
import { DAG_VOCABULARY, SETTING_VOCABULARY, TASK_VOCABULARY } from "../keys/vocabularies.js";
import { readMapping } from "../read/basic.js";
import type { Field } from "../scope.js";
import { applySettings, type Settings } from "./settings.js";

/** What the `default_args` of the DAG, and of the groups around a task, give it. */
export interface Inherited {
  readonly settings: Settings;
  /** Keys for whichever operators take them. */
  readonly arguments: Fields;
}

const OPERATOR_ARGUMENTS = new Set(OPERATORS.flatMap(({ parameters }) => Object.keys(parameters)));

export function readDefaultArgs(field: Field | undefined): Fields {
  const mapping = readMapping(field);
  if (!field || !mapping) return new Map();
  return fieldsOf(SETTING_VOCABULARY.respell(mapping, field.scope.pass.diagnostics), field.scope);
}

export function inheritFrom(outer: Inherited, defaultArgs: Fields): Inherited {
  if (defaultArgs.size === 0) return outer;
  const others = [...defaultArgs].filter(
    ([, field]) => !SETTING_VOCABULARY.has(field.name) && isArgument(field),
  );
  return {
    settings: applySettings(outer.settings, defaultArgs),
    arguments: new Map([...outer.arguments, ...others]),
  };
}

function isArgument({ name, key, scope: { pass } }: Field): boolean {
  if (name === OBSOLETE_TASK_KEY) return false;
  if (OPERATOR_ARGUMENTS.has(name)) return true;
  const home = TASK_VOCABULARY.has(name) ? "each task" : DAG_VOCABULARY.has(name) ? "the DAG" : undefined;
  if (home) pass.warning(key, `"${name}" has no effect in "default_args".`, `It belongs on ${home}.`);
  return home === undefined;
}

/** Reports what no operator takes. One that is not ours may take anything. */
export function reportUntaken(defaults: Fields, hasForeignOperator: boolean): void {
  for (const { name, key, scope } of defaults.values()) {
    if (OPERATOR_ARGUMENTS.has(name)) continue;
    const meant = SETTING_VOCABULARY.nearMiss(name);
    const message = `"${name}" is not a key of "default_args".${meant ? ` Did you mean "${meant}"?` : ""}`;
    if (meant && !hasForeignOperator) scope.pass.error(key, message);
    else if (meant || !hasForeignOperator) scope.pass.warning(key, message);
  }
}
