/** Turns what a user gives a builder into config. */
import { toValue } from "../model/js-value.js";
import { UserError } from "../model/user-error.js";
import { type Config, type ConfigEntry, mapping, spelt } from "./config.js";
import { checkReach, deferredOf, describe, type LanesRead, type OutputRead } from "./handles.js";
import { PythonFunction, PythonObject } from "./python.js";
import type { Draft } from "./scope.js";
import { mustBeArgument, spellCommand, spellText, type Use } from "./spelling.js";

/** Far past what the compiler takes, and well within the call stack. */
const MAX_DEPTH = 500;

export function encode(value: unknown, use: Use, depth = 0): Config {
  if (typeof value === "string") return value;
  if (depth > MAX_DEPTH) throw new UserError("This value contains itself, or is nested too deeply");
  const deferred = deferredOf(value);
  if (deferred?.kind === "output" || deferred?.kind === "lanes") return reference(deferred, use);
  if (deferred?.kind === "stream") throw new UserError("A stream() must be a whole argument of a function");
  if (deferred) return spellText(deferred, use);
  if (Array.isArray(value)) return Array.from(value, (item) => encode(item, use, depth + 1));
  if (value instanceof PythonFunction || typeof value === "function")
    throw new UserError("A function is not data, and cannot be given here. Make a task of it");
  if (value instanceof PythonObject) return encodeObject(value, use, depth);
  if (isRecord(value)) return mapping(encodeFields(value, use, depth));
  const stored = toValue(value);
  return typeof stored === "object" && stored !== null ? { kind: "value", value: stored } : stored;
}

export function encodeFields(fields: object, use: Use, depth = 0): ConfigEntry[] {
  return givenEntries(fields).map(([name, part]) => [name, encode(part, use, depth + 1)]);
}

export function givenEntries(fields: object): [string, unknown][] {
  return Object.entries(fields).filter(([, part]) => part !== undefined);
}

/** An object that is stored as its fields. */
export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return Object.prototype.toString.call(value) === "[object Object]" && !("toJSON" in (value as object));
}

/** A plain string is bash and nothing else. */
export function encodeCommand(command: unknown, use: Use): Config {
  if (typeof command === "string")
    return spellCommand({ kind: "command", strings: [command], values: [] }, use);
  const deferred = deferredOf(command);
  if (deferred?.kind === "text") throw new UserError("Write a command with sh`…`, which quotes its values");
  if (deferred?.kind === "jinja" && !/[${]/.test(deferred.source)) return encodeCommand(deferred.source, use);
  return deferred?.kind === "command" ? spellCommand(deferred, use) : encode(command, use);
}

/** `purpose` is how a task's runner asks the DAG for the function. */
export function encodeFunction(target: unknown, purpose: string, draft: Draft): Config {
  if (target instanceof PythonFunction) return { kind: "text", text: target.name, at: target.at };
  if (typeof target !== "function") {
    const given = deferredOf(target) ? "an output" : target === null ? "null" : typeof target;
    throw new UserError(`A function or a python() is needed here, not ${given}`);
  }
  const config = { kind: "function", name: `${draft.name}/${purpose}`, target } as const;
  draft.functions.set(config.name, target);
  return config;
}

function encodeObject({ type, kwargs, args }: PythonObject, use: Use, depth: number): Config {
  const positional = args.length > 0 ? args : undefined;
  const entries = encodeFields({ __type__: type, __args__: positional, ...kwargs }, use, depth);
  return { kind: "mapping", entries, spelt: true };
}

function reference(read: OutputRead | LanesRead, use: Use): Config {
  mustBeArgument(read, use);
  checkReach(read, use.scope);
  const id = read.kind === "lanes" ? read.id : read.task.id;
  if (/^[.-]/.test(id))
    throw new UserError(`${describe(read)} can be used only if that id starts with a letter`);
  if (read.kind === "lanes") return spelt(`+${id}`);
  const [key, deeper] = read.path;
  if (key === undefined) return spelt(`+${id}`);
  if (deeper !== undefined || (key.includes("'") && key.includes('"'))) {
    throw new UserError(`${describe(read)} has no "${read.path.join(".")}" to pass on. Pass it whole`);
  }
  if (!read.isPushed) splitResult(read);
  return spelt(key.includes("'") ? `+${id}["${key}"]` : `+${id}['${key}']`);
}

/** A field is an output only when its task has `multiple_outputs`. */
function splitResult(read: OutputRead): void {
  const { entries } = read.task.config;
  const given = entries.find(([key]) => key === "multiple_outputs");
  if (!given) entries.push(["multiple_outputs", true]);
  else if (given[1] === false) throw new UserError(`${describe(read)} has no fields: multipleOutputs is off`);
}
