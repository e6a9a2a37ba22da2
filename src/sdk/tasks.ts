import { UserError } from "../model/user-error.js";
import { type ConfigEntry, mapping } from "./config.js";
import { encode, encodeCommand, encodeFunction, givenEntries, isRecord } from "./encode.js";
import { deferredOf, handleFor } from "./handles.js";
import type {
  CommandSettings,
  SensorSettings,
  ShortCircuitSettings,
  TaskFunction,
  TaskOptions,
} from "./option-types.js";
import { argumentUse, dependencies, encodeOptions, type Owner } from "./options.js";
import type { PythonFunction } from "./python.js";
import { addEntries, addMember, homeOf, type Member, scopeFor } from "./scope.js";
import type { Command, Input, Output, Ref, Resolved, ResultOf, Results, Upstream } from "./value-types.js";

/** `Given` is what was written. It types the arguments of an inline function that does not declare them. */
export type Arguments<Args, Given> = Given &
  NoInfer<Input<Args> & (Given extends Ref<unknown> ? unknown : NoOthers<Args, Given>)>;

type NoOthers<Args, Given> = { readonly [Name in Exclude<keyof Given, keyof Args>]: never };

/** The options, which may be left out only when the function needs no argument. */
export type WithArguments<Args, Given, Options> =
  Record<never, never> extends NoInfer<Args>
    ? [options?: Options & { readonly args?: Arguments<Args, Given> }]
    : [options: Options & { readonly args: Arguments<Args, Given> }];

type None = Record<never, never>;
type Choice = string | readonly string[] | null | undefined;

export interface OperatorOptions extends TaskOptions {
  /** Under the operator's own names. */
  readonly args?: Readonly<Record<string, unknown>>;
}

export interface MappedOperatorOptions extends OperatorOptions {
  readonly expand?: Readonly<Record<string, Input<readonly unknown[]>>>;
  readonly expandKwargs?: Input<readonly object[]>;
}

/** A task that calls a function with `(args, context)`. */
export function task<Result, Given = None, Args extends object = Resolved<Given> & object>(
  id: string,
  call: TaskFunction<Args, Result>,
  ...[options]: WithArguments<Args, Given, TaskOptions>
): Output<ResultOf<Result>> {
  return functionTask("task", id, call, options);
}

/** A task whose function returns the ids of the tasks to go on with. The others after it are skipped. */
export function branch<Given = None, Args extends object = Resolved<Given> & object>(
  id: string,
  call: TaskFunction<Args, Choice | Promise<Choice>> | PythonFunction<Args, unknown>,
  ...[options]: WithArguments<Args, Given, TaskOptions>
): Upstream {
  return functionTask("branch", id, call, options, "branch");
}

/** A task that skips all that comes after it, unless its function returns something true. */
export function shortCircuit<Result, Given = None, Args extends object = Resolved<Given> & object>(
  id: string,
  call: TaskFunction<Args, Result>,
  ...[options]: WithArguments<Args, Given, TaskOptions & ShortCircuitSettings>
): Output<Exclude<ResultOf<Result>, false | null>> {
  return functionTask("shortCircuit", id, call, options, "short_circuit");
}

/** A task that calls its function again and again, until that returns something true. */
export function sensor<Result, Given = None, Args extends object = Resolved<Given> & object>(
  id: string,
  call: TaskFunction<Args, Result>,
  ...[options]: WithArguments<Args, Given, TaskOptions & SensorSettings>
): Output<Sensed<Exclude<ResultOf<Result>, false | null>>> {
  return functionTask("sensor", id, call, options, "sensor");
}

type Sensed<Result> = Result extends true ? null : Result;

/** A task that runs a command in bash. Its result is the last line that the command printed. */
export function shell(
  id: string,
  command: string | Command | Ref<string>,
  options: TaskOptions & CommandSettings = {},
): Output<string> {
  const started = startTask("shell", id, options);
  return finishTask(started, [["run", encodeCommand(command, argumentUse(started.owner))]]);
}

/** A task for any operator: one of dagfleet's short names, or an Airflow operator's import path. */
export function operator<Result = unknown>(
  id: string,
  name: string,
  options?: OperatorOptions,
): Output<Result>;
export function operator<Result = unknown>(
  id: string,
  name: string,
  options: MappedOperatorOptions,
): Results<Result>;
export function operator(id: string, name: string, options: MappedOperatorOptions = {}): unknown {
  const { args = {}, expand, expandKwargs, ...others } = options;
  const started = startTask("operator", id, others);
  const use = argumentUse(started.owner);
  const entries = givenEntries({ operator: name, expand, expand_kwargs: expandKwargs })
    .concat(givenEntries(args))
    .map(([key, value]): ConfigEntry => {
      if (key === "call") return [key, encodeFunction(value, started.member.id, use.scope.draft)];
      return [key, key === "bash_command" ? encodeCommand(value, use) : encode(value, use)];
    });
  return finishTask(started, entries, Boolean(expand ?? expandKwargs));
}

export interface StartedTask {
  readonly member: Member;
  readonly owner: Owner;
}

export function startTask(builder: string, id: string, options: object): StartedTask {
  const scope = scopeFor(builder);
  const member = addMember(scope, "tasks", id);
  const owner = { scope, id: member.id, waitsFor: new Set<string>() };
  addEntries(member, encodeOptions(options, owner));
  return { member, owner };
}

export function finishTask<Handle>(
  { member, owner }: StartedTask,
  entries: readonly ConfigEntry[],
  isMany = false,
): Handle {
  addEntries(member, [...entries, ...dependencies(owner)]);
  return handleFor({ kind: "output", task: member, home: homeOf(owner.scope), path: [], isMany });
}

/** A function's arguments under `key`, and the names of those that are streamed. */
export function argumentEntries(key: "args" | "partial", args: unknown, owner: Owner): ConfigEntry[] {
  const use = argumentUse(owner);
  if (args === undefined) return [];
  if (deferredOf(args)) return [[key, encode(args, use)]];
  if (!isRecord(args)) throw new UserError("A function's arguments must be an object");
  const streamed: string[] = [];
  const entries = givenEntries(args).map(([name, value]): ConfigEntry => {
    const deferred = deferredOf(value);
    if (deferred?.kind === "stream") streamed.push(name);
    return [name, encode(deferred?.kind === "stream" ? deferred.of : value, use)];
  });
  const streams: ConfigEntry[] = streamed.length > 0 ? [["stream", streamed]] : [];
  return [[key, mapping(entries)], ...streams];
}

function functionTask<Handle>(
  builder: string,
  id: string,
  call: unknown,
  { args, ...options }: { readonly args?: unknown } = {},
  operator?: string,
): Handle {
  const started = startTask(builder, id, { ...options, operator });
  const { member, owner } = started;
  const target = encodeFunction(call, member.id, member.draft);
  return finishTask(started, [["call", target], ...argumentEntries("args", args, owner)]);
}
