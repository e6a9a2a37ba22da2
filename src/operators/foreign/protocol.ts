/** What the worker and `python/dagfleet/_airflow` say to each other about an operator that is not ours. */
import type { Callable } from "../../model/arg.js";
import type { Task } from "../../model/dag.js";
import { UserError } from "../../model/user-error.js";
import type { Value } from "../../model/value.js";
import { locate, type Resolved } from "../../runtime/protocol.js";
import { AIRFLOW_ENTRY } from "../../runtime/python/airflow-needs.js";

/** What a class says of itself. For a decorator, that is the class which it builds. */
export interface OperatorShape {
  /** Its own name, and those of its bases. */
  readonly classes: readonly string[];
  /** Those of its constructor, and of the constructors which that passes arguments on to. */
  readonly parameters: readonly string[];
  readonly required: readonly string[];
  /** Names that the constructors' code holds, so they may take them out of `**kwargs`. */
  readonly mentioned: readonly string[];
  /** The parameters' default values that are text. */
  readonly defaults: readonly string[];
  readonly templateFields: readonly string[];
  readonly templateExtensions: readonly string[];
  /** The language of each template field that declares one. */
  readonly renderers: Readonly<Record<string, string>>;
  /** Of the function that a decorator is given. */
  readonly functionParameters: readonly string[];
  /** It has `**kwargs`. */
  readonly functionTakesAny: boolean;
}

export type OperatorRequest =
  /** Answers `OperatorArguments`. */
  | { readonly for: "arguments"; readonly shape: OperatorShape }
  /** Answers what becomes of text that the class itself put in a template field. */
  | ({ readonly for: "rendering" } & OwnText);

export interface OwnText {
  readonly field: string;
  readonly text: string;
  /** The class is running, so it may have read more than its arguments. */
  readonly hasContext: boolean;
}

export interface OperatorArguments {
  /** A mapping. */
  readonly arguments: Resolved;
  /** The names of those that are template fields, and so are finished. */
  readonly rendered: readonly string[];
  readonly keepsOutput: boolean;
  /** For a class that can skip tasks: the children of its own task, and of each that follows it. */
  readonly downstream: Readonly<Record<string, readonly string[]>>;
  /** When this try began, if it has been rescheduled since. */
  readonly firstStarted?: number;
}

export type OperatorResult =
  | { readonly lacking: readonly string[] }
  | {
      readonly value: Value;
      readonly returnsMapping: boolean;
      /** What a branch chose. */
      readonly chosen?: Value;
      readonly skipped?: readonly string[];
    };

export function entry(name: "execute" | "describe" | "lacking"): Callable {
  return { runtime: "python", path: `${AIRFLOW_ENTRY}.${name}` };
}

/** The arguments of `execute` and `describe`. */
export function entryArguments({ operator, decorator, callable }: Task, dagsFolder: string): Resolved[] {
  if (callable?.runtime === "node") throw new UserError(`${operator} can call only a Python function`);
  return [operator, decorator && callable ? { $: "callable", callable: locate(callable, dagsFolder) } : null];
}

export function describeLack(operator: string, packages: readonly string[]): string {
  return `${operator} needs ${packages.join(" and ")}, which the project's Python does not have`;
}

export function installAdvice(packages: readonly string[], python: string): string {
  return `Run: ${python} -m pip install ${packages.join(" ")}`;
}
