import type { Arg } from "../../model/arg.js";
import type { Param } from "../../model/dag.js";
import { mappingOf } from "../../model/value.js";
import { objectOf, type TypedObject } from "../dag-factory/typed-object.js";
import { fieldsOf } from "../keys/fields.js";
import type { Field } from "../scope.js";
import { valueOfNode, yamlReading } from "../yaml/index.js";
import { type ArgMode, readArg } from "./arg.js";
import { readMapping, readText } from "./basic.js";
import { isImportPath, readCallable } from "./code.js";
import { isFromCode } from "./final.js";
import { resolve } from "./resolve.js";
import { mentionsRow } from "./row-reads.js";

/** Templates trust a param as the author's text, so one that reads a row must still show that it does. */
export const UNRENDERED: ArgMode = { jinja: false, keepsRows: true };

export function readParams(field: Field | undefined): Param[] {
  const mapping = readMapping(field);
  if (!field || !mapping) return [];
  return Array.from(fieldsOf(mapping, field.scope).values(), (param) => {
    if (mentionsRow(param.key, param.scope))
      param.scope.pass.error(param.key, "A row can give a value, but not its key.");
    const object = objectOf(param);
    if (object?.name === "Param") return readTypedParam(param.name, object);
    return { name: param.name, default: readArg(param, UNRENDERED) };
  });
}

function readTypedParam(name: string, { args, kwargs }: TypedObject): Param {
  const given = kwargs.get("default") ?? args[0];
  const description = readText(kwargs.get("description") ?? args[1]);
  const whole = kwargs.get("schema");
  const nested = whole && readMapping(whole);
  const keywords = whole && nested ? fieldsOf(nested, whole.scope) : kwargs;
  const schema = [...keywords.values()]
    .filter(
      (keyword) => keywords !== kwargs || (keyword.name !== "default" && keyword.name !== "description"),
    )
    .map((keyword) => [
      keyword.name,
      valueOfNode(resolve(keyword) ?? keyword.value, keyword.scope.pass.diagnostics),
    ]);
  return {
    name,
    ...(given && { default: readArg(given, UNRENDERED) }),
    ...(description !== undefined && { description }),
    ...(schema.length > 0 && { schema: Object.fromEntries(schema) }),
  };
}

/** `over` wins where both have a name. */
export function mergeParams(under: readonly Param[], over: readonly Param[]): Param[] {
  return [...new Map([...under, ...over].map((param) => [param.name, param])).values()];
}

/** `user_defined_macros`: text is an import path, mappings nest, and anything else is itself. */
export function readMacros(field: Field | undefined): Record<string, Arg> | undefined {
  const mapping = readMapping(field);
  if (!field || !mapping) return undefined;
  const macros = Array.from(fieldsOf(mapping, field.scope).values(), (macro) => [
    macro.name,
    readMacro(macro),
  ]);
  return Object.fromEntries(macros);
}

function readMacro(macro: Field): Arg {
  const { value, scope } = macro;
  if (value.kind === "mapping" && !objectOf(macro)) return toMapping(readMacros(macro) ?? {});
  if (value.kind !== "scalar" || isFromCode(value) || typeof yamlReading(value) !== "string")
    return readArg(macro, UNRENDERED);
  if (value.tag !== undefined || isImportPath(value.text) || value.text.includes("#")) {
    const callable = readCallable(macro);
    const message = `Templates run no code of yours, so a task that uses the macro "${macro.name}" will fail.`;
    if (callable)
      scope.pass.warning(value, message, "Work the value out in a task, or in the template itself.");
    return callable ? { $: "callable", callable } : null;
  }
  scope.pass.differs(value, "This is no import path, so it is text here. dag-factory fails on it.");
  return readArg(macro, UNRENDERED);
}

function toMapping(record: Record<string, Arg>): Arg {
  return mappingOf(Object.entries(record)) as Arg;
}
