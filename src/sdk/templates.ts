/** The explicit ways to write what is filled in later. Any other string is data. */
import { UserError } from "../model/user-error.js";
import { literal } from "./expressions.js";
import { deferredOf, handleFor } from "./handles.js";
import type { Command, Ref, Results, Stream, Upstream, When } from "./value-types.js";

type Printable = string | number | bigint | boolean;
type Part = Printable | Ref<Printable | Date | null>;
type KnownOf<Parts> = Parts extends Ref<unknown, infer Known extends When> ? Known : "row";

/** Text with rows and outputs in it. Nothing else in it is special. */
export function text<Parts extends readonly Part[]>(
  strings: TemplateStringsArray,
  ...values: Parts
): Ref<string, "row" | KnownOf<Parts[number]>> {
  return handleFor({ kind: "text", strings, values });
}

/**
 * A shell command. What is written is bash, backslashes included. What is put in with `${}` stays text,
 * whatever it holds, and a list gives one word for each item.
 */
export function sh(
  strings: TemplateStringsArray,
  ...values: readonly (Part | Command | readonly Part[])[]
): Command {
  return handleFor({ kind: "command", strings: asWritten(strings), values });
}

/** An expression over rows, in the language of `${{ }}`: expr`${row.symbol} | lower`. */
export function expr<T = string>(
  strings: TemplateStringsArray,
  ...values: readonly (Printable | null | readonly Printable[] | Ref<unknown, "row">)[]
): Ref<T, "row"> {
  return handleFor({ kind: "expression", strings: asWritten(strings), values });
}

/** Text that is read as it would be in YAML: its Jinja and `$VAR` are filled in when the task starts. */
export function jinja<T = string>(source: string): Ref<T, "run"> {
  return handleFor({ kind: "jinja", source });
}

/** The run's logical date, as `2026-03-15`. */
export const ds: Ref<string, "run"> = jinja("{{ ds }}");

/** One of the DAG's params as text, or what the run's conf gives in its place. */
export function param(name: string): Ref<string, "run"> {
  return jinja(`{{ params[${literal(name)}] }}`);
}

/** An environment variable. In an argument it is read when the task starts, so a secret is never stored. */
export function env(name: string): Ref<string, "row"> {
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new UserError(`"${name}" is not the name of a variable`);
  return handleFor({ kind: "variable", name });
}

/** Gives a function a list one item at a time, as an `AsyncIterable`, so that it is never all in memory. */
export function stream<T>(list: Ref<readonly T[], "run">): Stream<T> {
  return handleFor({ kind: "stream", of: list });
}

/** An output that a task keeps with `context.push` or `xcom_push`. */
export function pushed<T = unknown>(task: Results<unknown>, key: string): Results<T>;
export function pushed<T = unknown>(task: Upstream & Ref<unknown>, key: string): Ref<T, "run">;
export function pushed(task: Upstream, key: string): unknown {
  const output = deferredOf(task);
  if (output?.kind !== "output") throw new UserError("pushed() takes a task");
  return handleFor({ ...output, path: [key], isPushed: true });
}

/** Only the two escapes that a template literal cannot do without are undone. */
function asWritten({ raw }: TemplateStringsArray): string[] {
  return raw.map((part) => part.replace(/\\(\\|`|\$\{)/g, (whole, next) => (next === "\\" ? whole : next)));
}
