import { fromValue, toValue } from "../../model/js-value.js";
import { DEFAULT_LIMITS, pastLimit } from "../../model/limits.js";
import { UserError } from "../../model/user-error.js";
import { entriesOf, itemsOf, tagOf, type Value } from "../../model/value.js";
import type { Resolved, ResolvedLeaf, StreamPage, StreamSource, TaskInfo } from "../protocol.js";
import type { TaskTurn } from "./turn.js";

/** Room for the message around an output. The worker measures the output itself exactly. */
const ENVELOPE_BYTES = 4096;

export function positionalArguments(turn: TaskTurn): unknown[] {
  const items = itemsOf<ResolvedLeaf>(turn.job.args ?? []) ?? [];
  return items.map((item) => argumentOf(item, turn));
}

export function namedArguments(turn: TaskTurn): Record<string, unknown> {
  const { kwargs = {}, templatesDict } = turn.job;
  const entries = [...(entriesOf<ResolvedLeaf>(kwargs) ?? [])];
  if (templatesDict !== undefined) entries.unshift(["templates_dict", templatesDict]);
  return Object.fromEntries(entries.map(([name, value]) => [name, argumentOf(value, turn)]));
}

function argumentOf(resolved: Resolved, turn: TaskTurn): unknown {
  if (tagOf(resolved) !== "stream") return fromValue(resolved as Value);
  return streamOf((resolved as { source: StreamSource }).source, turn);
}

function streamOf(source: StreamSource, turn: TaskTurn): AsyncIterable<unknown> {
  return {
    async *[Symbol.asyncIterator]() {
      let page: StreamPage | undefined;
      do {
        page = await turn.ask<StreamPage>({ about: "stream", source, from: page?.next });
        for (const item of page.items) yield fromValue(item);
      } while (page.next);
    },
  };
}

export function storable(output: unknown): Value {
  try {
    return toValue(output);
  } catch (error) {
    throw error instanceof UserError
      ? new UserError(`The task's output is not data: ${error.message}`)
      : error;
  }
}

/** Refuses here what would only burden the worker. */
export function withinLimit(json: string, { outputBytes }: TaskInfo): string {
  if (json.length <= outputBytes + ENVELOPE_BYTES) return json;
  const finding = `The output is about ${Buffer.byteLength(json).toLocaleString("en-US")} bytes`;
  throw new UserError(pastLimit(finding, "output_bytes", { ...DEFAULT_LIMITS, output_bytes: outputBytes }));
}
