/** What the operators that reach a service share. */
import type { Connection } from "../model/connection.js";
import { printJson } from "../model/json.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, type Value } from "../model/value.js";
import type { Resolved } from "../runtime/protocol.js";
import type { CallResult } from "../runtime/watcher.js";
import type { Verdict, Work } from "./operator.js";
import type { Parameter } from "./signature.js";

export const TEXT = { type: "string", templated: true } as const satisfies Parameter;
export const REQUIRED_TEXT = { ...TEXT, required: true } as const satisfies Parameter;

export async function requireConnection(work: Work, id: string): Promise<Connection> {
  const connection = await work.connection(id);
  if (connection) return connection;
  throw new UserError(
    `There is no connection "${id}". Set AIRFLOW_CONN_${id.toUpperCase()}, or store it with "dagfleet connections set ${id}"`,
  );
}

/** A scalar as text, and undefined for null. A reference may have given anything. */
export function textOf(arg: Resolved | undefined, name: string): string | undefined {
  if (arg === undefined || arg === null || typeof arg === "string") return arg ?? undefined;
  if (itemsOf(arg as Value) ?? entriesOf(arg as Value))
    throw new UserError(`${name} must be text, not a list or a mapping`);
  const printed = printJson(arg as Value);
  return printed.startsWith('"') ? (JSON.parse(printed) as string) : printed;
}

export function verdictOf(result: CallResult): Verdict {
  return result.kind === "returned" ? { kind: "success", value: result.value } : result;
}
