import type { Arg } from "../../model/arg.js";
import type { Expansion, Task } from "../../model/dag.js";
import { fieldOf, itemsOf } from "../../model/value.js";
import { type Fields, fieldsOf, noteKey } from "../keys/fields.js";
import { STRUCTURE_KEYS } from "../keys/task.js";
import { TASK_VOCABULARY } from "../keys/vocabularies.js";
import { readMapping } from "../read/basic.js";
import { checkNotHidden } from "../read/row-reads.js";
import type { Field, Scope } from "../scope.js";
import { booleanFromText, isNull } from "../yaml/index.js";
import { Arguments } from "./arguments.js";
import type { Inherited } from "./default-args.js";
import { readExpansion } from "./expansion.js";
import { type Item, lanesAround } from "./layout.js";
import type { Links } from "./links.js";
import { givenField, readFunction, readWork, type Work } from "./operator.js";
import { applySettings, type Settings } from "./settings.js";

export type Writable<T> = { -readonly [name in keyof T]: T[name] };

/** A task with no edges yet: those are left with `links`. Undefined when it is not known what it runs. */
export function readTask(
  item: Item,
  scope: Scope,
  inherited: Inherited,
  links: Links,
): Writable<Task> | undefined {
  const { pass } = scope;
  const fields = fieldsOf(item.node, scope);
  links.addDependencies(item, fields.get("dependencies"));
  const work = readWork(item, fields, pass);
  if (!work) return void applySettings(inherited.settings, fields);
  const taskflow = work.isDecorator || givenField(fields, "call") !== undefined;
  const forFunction = takePartial(fields, taskflow);
  const others = takeArguments(fields, work);
  for (const field of fields.values()) noteKey(field, STRUCTURE_KEYS);
  noteDates(fields);

  const settings = applySettings(inherited.settings, fields);
  const args = new Arguments(item, work, new Map([...fields, ...others]), scope, links);
  args.addKeys([...others.values()]);
  const callable = readFunction(item, work, fields, pass);
  addShortForms(fields, args, forFunction);
  const expansion = readExpansion(fields, args, taskflow, settings.label);
  const defaultArgs = inherit(args, inherited.arguments, expansion);
  args.addVariables(fields.get("variables_as_arguments"));
  args.markStreamed(fields.get("stream"));
  checkRequired(item, args, taskflow ? undefined : expansion, scope);
  checkUnmapped(fields, expansion);

  const task: Writable<Task> = {
    id: item.id,
    upstream: [],
    operator: work.operator,
    args: args.values,
    ...settings.values,
  };
  const group = item.parent?.kind === "task lanes" ? item.parent.parent : item.parent;
  const lanes = lanesAround(item);
  if (group) task.group = group.id;
  if (lanes) task.inLanes = lanes.id;
  if (callable) task.callable = callable;
  if (taskflow) task.taskflow = true;
  if (work.isDecorator && !work.signature) task.decorator = true;
  if (expansion) task.expansion = expansion;
  if (defaultArgs) task.defaultArgs = defaultArgs;
  // Some of Airflow's classes keep no output unless they are told to.
  if (!work.signature && task.keepsOutput && givenField(fields, "do_xcom_push"))
    task.defaultArgs = { ...defaultArgs, do_xcom_push: true };
  if (settings.perLane.size > 0) task.laneSettings = laneSettings(settings, scope);
  return task;
}

/** For a function, `partial` holds its arguments. For an operator, it holds more keys of the task. */
function takePartial(fields: Map<string, Field>, taskflow: boolean): Field[] {
  const partial = fields.get("partial");
  const mapping = readMapping(partial);
  if (!partial || !mapping) return [];
  const { pass } = partial.scope;
  if (taskflow) return [...fieldsOf(mapping, partial.scope).values()];
  for (const field of fieldsOf(TASK_VOCABULARY.respell(mapping, pass.diagnostics), partial.scope).values()) {
    if (fields.has(field.name))
      pass.error(field.key, `"${field.name}" is given both on the task and in "partial".`);
    else if (Object.hasOwn(STRUCTURE_KEYS, field.name) && !field.name.startsWith("python_callable")) {
      pass.error(field.key, `"${field.name}" belongs on the task, not in "partial".`);
    } else fields.set(field.name, field);
  }
  return [];
}

/** Takes the keys that are for the operator or the function out of `fields`. */
function takeArguments(fields: Map<string, Field>, work: Work): Fields {
  const others = new Map<string, Field>();
  for (const field of fields.values()) {
    if (!TASK_VOCABULARY.has(field.name) || isArgumentThere(field, work, fields))
      others.set(field.name, field);
  }
  for (const name of others.keys()) fields.delete(name);
  return others;
}

/** Task keys that, in a file written for dag-factory, can only be meant for the function or the operator. */
function isArgumentThere({ name, value }: Field, work: Work, fields: Fields): boolean {
  if (fields.has("call")) return false;
  if (work.signature && Object.hasOwn(work.signature.parameters, name)) return true;
  if (!work.isDecorator) return !work.signature && /^(run|args|stream|timezone)$/.test(name);
  if (name === "stream") return value.kind === "scalar" && booleanFromText(value.text) !== undefined;
  return /^(run|start_date|end_date|timezone)$/.test(name);
}

function noteDates(fields: Fields): void {
  const date = givenField(fields, "start_date") ?? givenField(fields, "end_date");
  if (date?.value.kind !== "scalar") return;
  date.scope.pass.differs(date.value, "On a task, dag-factory takes a date only as a datetime object.");
}

function addShortForms(fields: Fields, args: Arguments, forFunction: readonly Field[]): void {
  const [run, given] = [givenField(fields, "run"), givenField(fields, "args")];
  if (run) args.addCommand(run);
  if (given && args.work.signature?.needsCallable === false) {
    given.scope.pass.error(
      given.key,
      `"args" are for a function, and the ${args.work.operator} operator has none.`,
    );
  } else if (given) args.addArgs(given);
  args.addForFunction(forFunction);
}

/** Adds the `default_args` that the operator takes. Where that is not known, gives them all. */
function inherit(args: Arguments, defaults: Fields, expansion?: Expansion): Record<string, Arg> | undefined {
  const offered: [string, Arg][] = [];
  for (const field of defaults.values()) {
    const isMapped = expansion?.kind === "product" && expansion.inputs.some(([name]) => name === field.name);
    if (args.given.has(field.name) || isMapped) continue;
    if (args.parameterNamed(field.name)) args.add(field);
    else if (!args.work.signature) offered.push([field.name, args.read(field) ?? null]);
  }
  return offered.length > 0 ? Object.fromEntries(offered) : undefined;
}

function checkRequired(item: Item, args: Arguments, expansion: Expansion | undefined, { pass }: Scope): void {
  const { signature, operator } = args.work;
  for (const name in signature?.parameters) {
    const given = args.given.get(name);
    if (!signature.parameters[name]?.required || (given && !isNull(given.value))) continue;
    const isMapped =
      expansion?.kind === "product"
        ? expansion.inputs.some(([input]) => input === name)
        : expansion && (itemsOf(expansion.items) ?? []).every((one) => fieldOf(one, name) !== undefined);
    if (!isMapped)
      pass.error(item.at, `Task "${item.name}" needs "${name}", as the ${operator} operator does.`);
  }
}

function checkUnmapped(fields: Fields, expansion: Expansion | undefined): void {
  const [partial, label] = [givenField(fields, "partial"), givenField(fields, "map_index_template")];
  if (expansion) return;
  partial?.scope.pass.differs(partial.key, 'dag-factory refuses "partial" without "expand".');
  label?.scope.pass.warning(
    label.key,
    '"map_index_template" labels the items of "expand". Lanes take "key".',
  );
}

function laneSettings({ perLane }: Settings, scope: Scope): Task["laneSettings"] {
  const sources = [...perLane].flatMap(([name, { value, scope: written }]) => {
    if (value.kind !== "scalar") return [];
    checkNotHidden(value, written, scope);
    return [[name, value.text]];
  });
  return Object.fromEntries(sources);
}
