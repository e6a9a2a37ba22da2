/** From a task's arguments and its connection to a request, as Airflow's HttpHook makes one. */
import { type Arg, isArgLeaf } from "../model/arg.js";
import type { Connection } from "../model/connection.js";
import { toValue } from "../model/js-value.js";
import { printJson } from "../model/json.js";
import { UserError } from "../model/user-error.js";
import {
  entriesOf,
  fieldOf,
  itemsOf,
  mergeMappings,
  type TaggedScalar,
  tagOf,
  type Value,
} from "../model/value.js";
import type { Quoting } from "../template/index.js";
import type { HttpRequest, Pairs } from "./clients/http.js";
import { textOf } from "./connecting.js";
import type { Work } from "./operator.js";

const TIMEOUT_SECONDS = 300;
const MOST_REDIRECTS = 30;
/** Every other extra of a connection is a header. */
const OPTIONS =
  "allow_redirects cert check_response max_redirects proxies proxy stream timeout trust_env verify verify_ssl".split(
    " ",
  );
const USUAL_HEADERS = { "user-agent": "dagfleet", accept: "*/*", "accept-encoding": "gzip" };
const FORM = "application/x-www-form-urlencoded";

export interface Prepared {
  readonly request: HttpRequest;
  /** A status of 400 or more is a failure. */
  readonly checksStatus: boolean;
}

export function prepareRequest(
  { args, limits }: Work,
  connection: Connection,
  { method, data, wantsBody }: { method: string; data: Value; wantsBody: boolean },
): Prepared {
  const extra = toValue(connection.extra);
  const options = mergeMappings(extra, (args.extra_options ?? null) as Value);
  const option = (name: string): Value | undefined => fieldOf(options, name) ?? undefined;
  const isOff = (name: string): boolean => /^false$/i.test(String(option(name)));
  const url = urlOf(connection, textOf(args.endpoint, "endpoint") ?? "");
  const headers = headersOf(connection, extra, (args.headers ?? null) as Value);
  const isQuery = method === "GET" || method === "HEAD";
  const query = isQuery && data !== null ? (typeof data === "string" ? data : formOf(data)) : "";
  if (query) url.search += `${url.search ? "&" : ""}${query}`;
  const body = isQuery || data === null ? undefined : bodyOf(data, headers).toString("base64");
  const verify = option("verify") ?? option("verify_ssl") ?? true;
  const proxies = option("proxies") ?? option("proxy") ?? null;
  const proxy = (scheme: string) =>
    textOf(typeof proxies === "string" ? proxies : fieldOf(proxies, scheme), "proxies") ??
    (isOff("trust_env") ? "" : undefined);
  const request: HttpRequest = {
    ...{ method, url: url.href, headers: [...headers], body, wantsBody, limits },
    timeoutSeconds: secondsOf(option("timeout") ?? TIMEOUT_SECONDS),
    mostRedirects: isOff("allow_redirects") ? 0 : redirectsOf(option("max_redirects") ?? MOST_REDIRECTS),
    verify: /^(true|false)$/i.test(String(verify)) ? /^true$/i.test(String(verify)) : String(verify),
    cert: listOf(option("cert") ?? []).map(String),
    proxies: { http: proxy("http"), https: proxy("https") },
  };
  return { request, checksStatus: !isOff("check_response") };
}

/** How outside values go into `data` that is written as one text. */
export function quotingOfData(
  data: Arg | undefined,
  headers: Arg | undefined,
  isQuery: boolean,
): Quoting | undefined {
  if (data === undefined || !isArgLeaf(data) || data.$ !== "template") return undefined;
  // One expression alone is the whole body, and has no text around it to break out of.
  if (/^\s*\$?\{\{(?:(?!\}\}).)*\}\}\s*$/s.test(data.source) && !isQuery) return undefined;
  const type = String(
    entriesOf(headers ?? null)?.find(([name]) => /^content-type$/i.test(String(name)))?.[1],
  );
  if (isQuery || type.includes(FORM)) return "url";
  return /json/i.test(type) || /^\s*(\{\s*"|\[\s*["{])/.test(data.source) ? "json" : undefined;
}

/** The endpoint always comes after a slash, so nothing in it can change the host. */
function urlOf({ id, type, host, port, schema }: Connection, endpoint: string): URL {
  if (host === undefined) throw new UserError(`The connection "${id}" has no host`);
  // In http://host/https the path is the scheme, as in Airflow. Any other path comes before the endpoint.
  const isScheme = /^https?$/i.test(schema ?? "");
  const scheme = isScheme ? schema : type === "https" ? "https" : "http";
  const address = host.includes("://") ? host : `${scheme}://${/:.*:/.test(host) ? `[${host}]` : host}`;
  const base = URL.canParse(address) ? new URL(address) : undefined;
  if (!base || !/^https?:$/.test(base.protocol))
    throw new UserError(`The host of the connection "${id}" is not a web address`);
  if (port !== undefined) base.port = String(port);
  const rest = endpoint.startsWith(`${base.origin}/`) ? endpoint.slice(base.origin.length) : endpoint;
  if (/^https?:\/\//i.test(rest))
    throw new UserError(`The endpoint must be a path. The host is that of the connection "${id}"`);
  if (
    /(^|[/\\])(\.|%2e){1,2}([/\\]|$)/i.test((rest.split(/[?#]/)[0] ?? "").replace(/[\t\n\r]/g, "").trimEnd())
  )
    throw new UserError("The endpoint's path cannot have . or .. as a part");
  const folder =
    isScheme || schema === undefined ? base.pathname : `${base.pathname.replace(/\/$/, "")}/${schema}`;
  const path = rest === "" ? folder : `${folder.replace(/\/$/, "")}/${rest.replace(/^\//, "")}`;
  return new URL(base.origin + path);
}

function headersOf({ login, password = "" }: Connection, extra: Value, own: Value): Map<string, string> {
  if (own !== null && !entriesOf(own)) throw new UserError("headers must be a mapping");
  const fromExtra = entriesOf(extra)?.filter(([name]) => !OPTIONS.includes(String(name))) ?? [];
  const headers = new Map(Object.entries(USUAL_HEADERS));
  for (const [key, value] of [...fromExtra, ...(entriesOf(own) ?? [])]) {
    const name = String(key).toLowerCase();
    const text = textOf(value, `The header ${key}`);
    if (/[\0\r\n]/.test(text ?? ""))
      throw new UserError(`The header ${key} cannot hold a line break or a NUL`);
    if (text === undefined) headers.delete(name);
    else headers.set(name, text);
  }
  if (login !== undefined)
    headers.set("authorization", `Basic ${Buffer.from(`${login}:${password}`).toString("base64")}`);
  return headers;
}

/** A mapping is a form, unless the headers say JSON. */
function bodyOf(data: Value, headers: Map<string, string>): Buffer {
  if (typeof data === "string") return Buffer.from(data);
  if (tagOf(data) === "bytes") return Buffer.from(String((data as TaggedScalar).v), "base64");
  if (/json/i.test(headers.get("content-type") ?? "")) return Buffer.from(printJson(data));
  if (!headers.has("content-type")) headers.set("content-type", FORM);
  return Buffer.from(formOf(data));
}

function formOf(data: Value): string {
  const advice = "To send JSON, set the header Content-Type: application/json";
  const entries = entriesOf(data);
  if (!entries) throw new UserError(`A form or a query must be text or a mapping. ${advice}`);
  const pairs: Pairs = entries.flatMap(([name, given]) =>
    listOf(given).flatMap((value) => {
      if (itemsOf(value) ?? entriesOf(value))
        throw new UserError(`A form or a query cannot hold the nested "${name}". ${advice}`);
      // As Python sends them.
      const text = typeof value === "boolean" ? (value ? "True" : "False") : textOf(value, String(name));
      return text === undefined ? [] : [[String(name), text] as const];
    }),
  );
  return new URLSearchParams(pairs as [string, string][]).toString();
}

/** A pair is the time to connect and the time to read. */
function secondsOf(timeout: Value): number {
  const seconds = Math.max(...listOf(timeout).map((part) => Number(textOf(part, "timeout"))));
  if (seconds > 0) return seconds;
  throw new UserError("The timeout of a request must be a number of seconds");
}

function redirectsOf(most: Value): number {
  if (/^\d+$/.test(String(most))) return Number(most);
  throw new UserError("max_redirects must be a whole number");
}

function listOf(value: Value): readonly Value[] {
  return itemsOf(value) ?? [value];
}
