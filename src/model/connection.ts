import { UserError } from "./user-error.js";

/** Where a service is, and how to sign in to it. A field that was not given is undefined. */
export interface Connection {
  readonly id: string;
  /** Such as `postgres`, `sqlite`, `http` or `aws`. */
  readonly type: string;
  readonly host?: string;
  readonly port?: number;
  readonly login?: string;
  readonly password?: string;
  /** A database's name, or for HTTP the scheme. */
  readonly schema?: string;
  readonly extra: Readonly<Record<string, unknown>>;
  /** All of the above, in Airflow's URI form. */
  readonly uri: string;
}

type Fields = Readonly<Record<string, unknown>>;

const FIELDS = ["conn_type", "host", "port", "login", "password", "schema", "extra"];
/** What `airflow connections export` also writes. */
const OTHER_FIELDS = ["uri", "extra_dejson", "conn_id", "description", "id", "team_name"];
const URI =
  /^([a-z][\w+.-]*):\/\/(?:([a-z][\w+.-]*):\/\/)?(?:([^/?#]*)@)?([^/?#]*)(?:\/([^?#]*))?(?:\?([^#]*))?$/i;
const ENCODING_ADVICE = "In a URI, a password's / ? and # are written %2F %3F and %23";

/** Reads a URI or JSON, as Airflow writes them. No message quotes the text, which holds a password. */
export function parseConnection(id: string, text: string): Connection {
  const trimmed = text.trim();
  return connectionOf(id, trimmed.startsWith("{") ? objectIn(trimmed, id, "is") : fieldsOfUri(id, trimmed));
}

/** From fields under Airflow's names. */
export function connectionOf(id: string, given: Fields): Connection {
  const fields = Object.fromEntries(
    Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const unknown = Object.keys(fields).find((name) => !FIELDS.includes(name) && !OTHER_FIELDS.includes(name));
  if (unknown !== undefined) throw fault(id, `has a field "${unknown}". The fields are ${FIELDS.join(", ")}`);
  const textOf = (name: string): string | undefined => {
    const value = fields[name] ?? "";
    if (typeof value === "object") throw fault(id, `has a ${name} that is not text`);
    return String(value) || undefined;
  };
  const extra = extraOf(id, fields.extra ?? fields.extra_dejson);
  const uri = textOf("uri");
  if (uri !== undefined) {
    const beside = FIELDS.find((name) => name !== "extra" && textOf(name) !== undefined);
    if (beside) throw fault(id, `has both a uri and a ${beside}`);
    const inUri = fieldsOfUri(id, uri);
    return connectionOf(id, { ...inUri, extra: { ...extraOf(id, inUri.extra), ...extra } });
  }
  const type = (textOf("conn_type") ?? "generic").toLowerCase().replaceAll("-", "_");
  const parts = {
    type: /^postgres(ql)?(\+\w+)?$/.test(type) ? "postgres" : type,
    host: textOf("host"),
    port: portOf(id, textOf("port")),
    login: textOf("login"),
    password: textOf("password"),
    schema: textOf("schema"),
    extra,
  };
  return { id, ...parts, uri: uriOf(parts) };
}

/** The JSON that `parseConnection` reads back as the same connection. */
export function connectionText({ type, host, port, login, password, schema, extra }: Connection): string {
  return JSON.stringify({ conn_type: type, host, port, login, password, schema, extra });
}

function fieldsOfUri(id: string, uri: string): Fields {
  const match = URI.exec(uri);
  if (!match)
    throw fault(id, `is neither JSON nor a URI such as postgres://user:password@host/db. ${ENCODING_ADVICE}`);
  const [, type, scheme, user = "", address = "", path = "", query = ""] = match;
  const [login = "", ...password] = user.split(":");
  const [, host = "", port] = /^(\[.*\]|[^:]*)(?::(.*))?$/s.exec(address) ?? [];
  // What is left of a password that was cut at a / or a ? would otherwise be shown as the host or the schema.
  const mayBeCut = user === "" ? port !== undefined : password.length > 0;
  if (mayBeCut && /^[^=]*@/.test(path + query))
    throw fault(id, `has an @ after its host. ${ENCODING_ADVICE}, and such an @ is %40`);
  const pairs = new URLSearchParams(query);
  return {
    conn_type: type,
    host: (scheme ? `${scheme}://` : "") + decoded(host.replace(/^\[(.*)\]$/, scheme ? "$&" : "$1")),
    port,
    login: decoded(login),
    password: decoded(password.join(":")),
    schema: decoded(path),
    extra:
      pairs.get("__extra__") ?? Object.fromEntries([...pairs].map(([name, text]) => [name, typed(text)])),
  };
}

/** A % that starts no escape is itself. */
function decoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

/** Airflow reads each value of the query as JSON if it can. A number that would lose digits stays text. */
function typed(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "number" && String(value) !== text ? text : value;
  } catch {
    return text;
  }
}

function uriOf({
  type,
  host = "",
  port,
  login,
  password,
  schema,
  extra,
}: Omit<Connection, "id" | "uri">): string {
  const encode = (text = "") => encodeURIComponent(Buffer.from(text).toString());
  const [, scheme = "", name = ""] = /^(\w+:\/\/)?(.*)$/s.exec(host) ?? [];
  const user = (login ?? password) ? `${encode(login)}${password ? `:${encode(password)}` : ""}@` : "";
  const query = queryOf(extra);
  const path = schema || query ? `/${encode(schema)}` : "";
  const address = encode(name) + (port === undefined ? "" : `:${port}`);
  return `${type.replaceAll("_", "-")}://${scheme}${user}${address}${path}${query && `?${query}`}`;
}

/** Airflow would fold all into `__extra__` for one number, and a driver given that URI would miss `sslmode`. */
function queryOf(extra: Fields): string {
  const isNested = Object.values(extra).some((value) => typeof value === "object" && value !== null);
  const pairs = Object.entries(isNested ? { __extra__: extra } : extra).map(
    ([name, value]): [string, string] => [
      name,
      typeof value === "string" && typed(value) === value ? value : JSON.stringify(value),
    ],
  );
  return new URLSearchParams(pairs).toString();
}

function portOf(id: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,5}$/.test(text.trim()) && Number(text) < 65_536) return Number(text);
  throw fault(id, `has a port that is not a number below 65536. ${ENCODING_ADVICE}`);
}

function extraOf(id: string, extra: unknown): Fields {
  if (extra === undefined || extra === null || extra === "") return {};
  return objectIn(typeof extra === "string" ? extra : JSON.stringify(extra), id, "has an extra that is");
}

function objectIn(json: string, id: string, verb: string): Fields {
  const value = typed(json);
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Fields;
  throw fault(id, `${verb} not a valid JSON object`);
}

function fault(id: string, what: string): UserError {
  return new UserError(`The connection "${id}" ${what}`);
}
