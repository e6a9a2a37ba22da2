import type { Arg } from "../model/arg.js";
import type { Quoting } from "../template/index.js";

/** What the compiler needs to know of an operator. */
export interface OperatorSignature {
  /** The short name, which compiled tasks carry. */
  readonly name: string;
  /** The class in Airflow 3. */
  readonly airflowClass?: string;
  /** Its TaskFlow decorator: `task`, or the `x` of `task.x`. */
  readonly decorator?: string;
  readonly needsCallable: boolean;
  readonly parameters: Readonly<Record<string, Parameter>>;
  /** Arguments of the Airflow class that ours does not have. A task that gives one needs the real class. */
  readonly lacks?: readonly string[];
}

export interface Parameter {
  /** A `duration` is compiled to seconds. A `command` or `sql` is always compiled to templates or references. */
  readonly type:
    | "command"
    | "sql"
    | "string"
    | "boolean"
    | "integer"
    | "duration"
    | "list"
    | "mapping"
    | "function"
    | "any";
  readonly required?: true;
  /** Airflow renders Jinja in it. */
  readonly templated?: true;
  readonly choices?: readonly string[];
  /** How outside values are kept as text in it, given the task's compiled arguments. */
  quoting?(args: Readonly<Record<string, Arg>>): Quoting | undefined;
}

export const STANDARD = "airflow.providers.standard";

export const COMMAND = { type: "command", required: true, templated: true } as const satisfies Parameter;

export const FUNCTION_PARAMETERS = {
  op_args: { type: "list", templated: true },
  op_kwargs: { type: "mapping", templated: true },
  templates_dict: { type: "mapping", templated: true },
  templates_exts: { type: "list" },
  show_return_value_in_logs: { type: "boolean" },
} as const satisfies OperatorSignature["parameters"];

export const COMMAND_PARAMETERS = {
  env: { type: "mapping", templated: true },
  append_env: { type: "boolean" },
  cwd: { type: "string", templated: true },
  output_encoding: { type: "string" },
  skip_on_exit_code: { type: "any" },
} as const satisfies OperatorSignature["parameters"];

export const SENSOR_PARAMETERS = {
  poke_interval: { type: "duration" },
  timeout: { type: "duration" },
  mode: { type: "string", choices: ["poke", "reschedule"] },
  soft_fail: { type: "boolean" },
  silent_fail: { type: "boolean" },
  never_fail: { type: "boolean" },
  exponential_backoff: { type: "boolean" },
  max_wait: { type: "duration" },
} as const satisfies OperatorSignature["parameters"];

/** A deferrable sensor waits as one in reschedule mode does. */
export const DEFERRAL_PARAMETERS = {
  deferrable: { type: "boolean" },
} as const satisfies OperatorSignature["parameters"];
