import type { Arg } from "../../model/arg.js";
import { MAY_BE_CODE } from "../../operators/foreign/arguments.js";
import { COMMAND_NAME, SQL_NAME } from "../../operators/foreign/languages.js";
import type { Fields } from "../keys/fields.js";
import { type ArgMode, readArg } from "../read/arg.js";
import { readItems, readMapping } from "../read/basic.js";
import { readCallable, readCode, readNamedCallable } from "../read/code.js";
import { readCommand } from "../read/command.js";
import { allowOnlyEnums, mentionsRow } from "../read/row-reads.js";
import { readDuration } from "../read/time.js";
import type { Field } from "../scope.js";
import { entryOf } from "../yaml/index.js";
import { timedeltaOf } from "./time-objects.js";

/** Prefixes of `_name` and `_file`, or of `_lambda`, with the argument that gets the function. */
const FUNCTION_ARGUMENTS = new Map([
  ["execution_date_fn", "execution_date_fn"],
  ["response_check", "response_check"],
  ["success_check", "success"],
  ["failure_check", "failure"],
]);

/** The argument that dag-factory makes of a key that names a function, if this is such a key. */
export function readFunctionArgument(field: Field, fields: Fields): [name: string, value: Arg] | undefined {
  const [, prefix = field.name, suffix] = /^(\w+)_(name|file|lambda)$/.exec(field.name) ?? [];
  const name = FUNCTION_ARGUMENTS.get(prefix);
  if (name === undefined || (suffix === undefined && prefix !== "execution_date_fn")) return undefined;
  if (suffix === "lambda") {
    return [name, { $: "object", type: "builtins.eval", args: [readCode(field) ?? "", {}], kwargs: {} }];
  }
  const callable = suffix ? readNamedCallable(fields, prefix) : readCallable(field);
  return [name, callable ? { $: "callable", callable } : null];
}

/** An argument of an operator that is not ours, with the conversions that dag-factory makes. */
export function readForeignArgument(
  field: Field,
  operator: string,
  fields: Fields,
  mode: ArgMode,
  depth = 0,
): Arg {
  const isAllowed = !MAY_BE_CODE.test(field.name) || allowOnlyEnums(field, "code or credentials");
  const isShell = COMMAND_NAME.test(field.name);
  if (isAllowed && (isShell || SQL_NAME.test(field.name)) && mentionsRow(field.value, field.scope))
    return readCommand(field, mode, isShell, depth);
  if (field.name === "execution_delta") {
    const seconds = readDuration(field, { signed: true });
    return seconds === undefined ? null : timedeltaOf(seconds);
  }
  const arg = readArg(field, mode, depth);
  const isJsonBody =
    field.name === "data" &&
    field.value.kind !== "scalar" &&
    operator.endsWith(".HttpOperator") &&
    sendsJson(fields);
  return isJsonBody ? { $: "object", type: "json.dumps", args: [arg], kwargs: {} } : arg;
}

function sendsJson(fields: Fields): boolean {
  const type = entryOf(fields.get("headers")?.value, "Content-Type")?.value;
  return type?.kind === "scalar" && type.text.toLowerCase().includes("application/json");
}

/** `variables_as_arguments`, as the variable for each argument's name. */
export function readVariableArguments(
  field: Field | undefined,
): { at: Field; attribute: string; variable: string }[] {
  return readItems(field).flatMap((item) => {
    const mapping = readMapping(item);
    if (!mapping) return [];
    const [variable, attribute] = ["variable", "attribute"].map((name) => {
      const entry = entryOf(mapping, name);
      return entry
        ? readCode({ name, ...entry, scope: item.scope })
        : item.scope.pass.error(mapping, `This needs a "${name}".`);
    });
    item.scope.pass.differs(mapping, "The variable is read when the task starts, not when the file loads.");
    return variable === undefined || attribute === undefined ? [] : { at: item, attribute, variable };
  });
}
