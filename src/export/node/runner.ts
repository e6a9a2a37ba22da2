/** Calls one function for Airflow. The support package's `node.py` starts it, and answers its questions. */
import { readSync, writeSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import { fromValue, toValue } from "../../model/js-value.js";
import { entriesOf, tagOf, type Value } from "../../model/value.js";
import { functionsInDags, isInsideDag } from "../../runtime/dag-exports.js";
import { effectOf } from "../../runtime/signals.js";
import type { TaskContext } from "../../runtime/task-context.js";

interface Job {
  readonly file: string;
  readonly name: string;
  readonly args: readonly Value[];
  readonly facts: Value;
}

type Exports = Readonly<Record<string, unknown>>;

const channel = Number(process.argv[2]);
const stopping = new AbortController();
process.on("SIGTERM", () => stopping.abort());

function send(message: object): void {
  const bytes = Buffer.from(`${JSON.stringify(message)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(channel, bytes, sent);
}

/** Python says nothing unasked, so a read never runs past the end of a line. */
function receive(): unknown {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const chunk = Buffer.allocUnsafe(65_536);
    const length = readSync(channel, chunk);
    if (length === 0) process.exit(1);
    chunks.push(chunk.subarray(0, length));
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}

function ask<Answer>(about: string, name: string, more?: object): Answer {
  send({ about, name: String(name), ...more });
  return (fromValue(receive() as Value) ?? undefined) as Answer;
}

function contextOf(facts: Value): TaskContext {
  return {
    ...(fromValue(facts) as TaskContext),
    signal: stopping.signal,
    pull: async (taskId, key = "return_value") => ask("output", taskId, { key }),
    push: (key, value) => ask("push", key, { value: toValue(value) }),
    connection: async (id) => ask("connection", id),
    variables: {
      get: async (name) => ask("variable", name),
      set: async (name, value) => ask("set", name, { value: String(value) }),
      delete: async (name) => ask("delete", name),
    },
  };
}

function argumentOf(value: Value): unknown {
  const entries = entriesOf(value);
  if (!entries?.some(([, part]) => tagOf(part) === "stream")) return fromValue(value);
  const streamOf = (part: Value): AsyncIterable<unknown> => ({
    async *[Symbol.asyncIterator]() {
      yield* (part as { v: readonly Value[] }).v.map(fromValue);
    },
  });
  return Object.fromEntries(
    entries.map(([name, part]) => [name, tagOf(part) === "stream" ? streamOf(part) : fromValue(part)]),
  );
}

async function run({ file, name, args, facts }: Job): Promise<object> {
  const exports: Exports = await import(pathToFileURL(file).href);
  // The exports of CommonJS come as a bundle's default.
  const target = isInsideDag(name)
    ? functionsInDags(exports)(name)
    : (exports[name] ?? (exports.default as Exports | undefined)?.[name]);
  if (typeof target !== "function") throw new Error(`${file} exports no function "${name}"`);
  const output: unknown = await target(...args.map(argumentOf), contextOf(facts));
  return { kind: "returned", value: toValue(output), truthy: Boolean(output) };
}

function resultOf(thrown: unknown): object {
  const effect = effectOf(thrown);
  if (!effect || effect.kind === "failed") console.error(inspect(thrown));
  return (
    effect ?? {
      kind: "failed",
      error: thrown instanceof Error ? `${thrown.name}: ${thrown.message}` : inspect(thrown),
    }
  );
}

send(await run(receive() as Job).catch(resultOf));
// Output to a pipe may still be on its way, and a timer or a socket of the task's must not hold the process.
process.stdout.write("", () => process.stderr.write("", () => process.exit(0)));
