/** What the HTTP operator and sensor share. */
import { parseJson } from "../model/json.js";
import { mappingOf, type Value } from "../model/value.js";
import type { Failed, Resolved } from "../runtime/protocol.js";
import type { CallResult } from "../runtime/watcher.js";
import type { HttpResponse } from "./clients/http.js";
import { requireConnection, TEXT } from "./connecting.js";
import { isPython } from "./hooks.js";
import { prepareRequest } from "./http-request.js";
import type { Operator, Work } from "./operator.js";

export const HTTP = "airflow.providers.http";

export const REQUEST_PARAMETERS = {
  http_conn_id: TEXT,
  endpoint: { ...TEXT, quoting: () => "url" },
  method: { type: "string" },
  headers: { type: "mapping", templated: true },
  extra_options: { type: "mapping" },
  response_check: { type: "function" },
  deferrable: { type: "boolean" },
} as const satisfies Operator["parameters"];

export interface Exchange {
  readonly kind: "answered";
  readonly response: HttpResponse;
  /** Set when the status is an error. */
  readonly failure?: Failed;
  /** The seconds that the server asks us to wait. */
  readonly retryAfter?: number;
}

export async function exchange(
  work: Work,
  method: string,
  data: Resolved | undefined,
  wantsBody: boolean,
): Promise<Exchange | CallResult> {
  const connection = await requireConnection(work, String(work.args.http_conn_id ?? "http_default"));
  const options = { method: method.toUpperCase(), data: (data ?? null) as Value, wantsBody };
  const { request, checksStatus } = prepareRequest(work, connection, options);
  const result = await work.callClient("http", request);
  // A query often holds a key or a signature.
  const line = `${request.method} ${request.url.split("?")[0]}`;
  if (result.kind === "failed") return { ...result, error: `${line}: ${result.error}` };
  if (result.kind !== "returned") return result;
  const response = result.value as HttpResponse;
  const status = `${response.status} ${response.reason}`.trim();
  work.note(`${line}: ${status}`);
  if (response.status < 400 || !checksStatus) return { kind: "answered", response };
  const failure: Failed = {
    kind: "failed",
    error: `${line} answered ${status}${response.text && `: ${response.text}`}`,
  };
  return { kind: "answered", response, failure, retryAfter: retryAfterOf(response) };
}

function retryAfterOf({ status, headers }: HttpResponse): number | undefined {
  const header = (wanted: string) => headers.find(([name]) => name === wanted)?.[1].trim();
  const text = header("retry-after");
  if (text === undefined || (status !== 429 && status !== 503)) return undefined;
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  // A date is by the server's clock.
  const seconds = (Date.parse(text) - (Date.parse(header("date") ?? "") || Date.now())) / 1000;
  return /[a-z]/i.test(text) && Number.isFinite(seconds) ? Math.max(0, seconds) : undefined;
}

/** A Python function gets an object like that of `requests`, and any other plain data. */
export function responseFor(hook: Resolved, response: HttpResponse): Resolved {
  const fields = { ...response, headers: mappingOf(response.headers) };
  if (isPython(hook)) return { $: "object", type: "dagfleet._hooks.Response", args: [], kwargs: fields };
  try {
    return { ...fields, json: parseJson(response.text) };
  } catch {
    return fields;
  }
}
