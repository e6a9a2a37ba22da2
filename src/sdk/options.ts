/** Turns options into the keys of a DAG, a group or a task. The compiler judges them. */
import { UserError } from "../model/user-error.js";
import { type Config, type ConfigEntry, mapping, spelt } from "./config.js";
import { encode, encodeFields, encodeFunction, givenEntries, isRecord } from "./encode.js";
import { memberOf } from "./handles.js";
import { PythonFunction } from "./python.js";
import type { Scope } from "./scope.js";
import type { Use } from "./spelling.js";

export interface Owner {
  readonly scope: Scope;
  /** Of the task or group, and empty for the DAG. */
  readonly id: string;
  /** Gathers what it comes after. A DAG and its defaults come after nothing. */
  readonly waitsFor?: Set<string>;
}

export function encodeOptions(options: object, owner: Owner): ConfigEntry[] {
  if (!isRecord(options)) throw new UserError("The options must be an object");
  const { after, ...others } = options;
  for (const upstream of after === undefined ? [] : [after].flat()) comeAfter(upstream, owner);
  return givenEntries(others).map(([name, value]) => {
    const key = snakeCase(name);
    return [key, encodeOption(key, value, owner)];
  });
}

export function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z])[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** Call it once all the owner's values are encoded. */
export function dependencies({ waitsFor }: Owner): ConfigEntry[] {
  return waitsFor?.size ? [["dependencies", [...waitsFor]]] : [];
}

export function argumentUse({ scope, waitsFor }: Owner): Use {
  return { scope, isSetting: false, waitsFor };
}

function comeAfter(upstream: unknown, { scope, waitsFor }: Owner): void {
  const member = memberOf(upstream);
  if (!waitsFor) throw new UserError('Only a task or a group has "after"');
  if (!member) throw new UserError('"after" takes what task(), group() and the like return');
  if (member.draft !== scope.draft) throw new UserError(`"${member.id}" belongs to another DAG`);
  waitsFor.add(member.id);
}

function encodeOption(key: string, value: unknown, owner: Owner): Config {
  const { scope, id } = owner;
  const setting = { scope, isSetting: true };
  if (key === "env" || key === "cwd") return encode(value, argumentUse(owner));
  if (key.endsWith("_date") && value instanceof Date) return value.toISOString();
  if (key === "default_args") return mapping(encodeOptions(value as object, { scope, id: `${id}:${key}` }));
  if (key.endsWith("_callback") && value !== null) {
    const purpose = (index: number): string => `${id}:${key}${index > 0 ? `:${index + 1}` : ""}`;
    return [value].flat().map((callback, index) => encodeFunction(callback, purpose(index), scope.draft));
  }
  if (key === "user_defined_macros" && isRecord(value)) {
    const macro = (part: unknown): Config =>
      part instanceof PythonFunction ? spelt(part.name) : encode(part, setting);
    return mapping(givenEntries(value).map(([name, part]) => [name, macro(part)]));
  }
  if (key === "schedule" && isRecord(value) && "timetable" in value)
    return { kind: "mapping", entries: encodeFields(value, setting), spelt: true };
  return encode(value, setting);
}
