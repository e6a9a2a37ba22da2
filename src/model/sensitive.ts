/** Which values are secrets. */
import { type Connection, parseConnection } from "./connection.js";

export const MASK = "***";
/** Hiding anything shorter would garble a log, and give the secret away by where it did so. */
export const SHORTEST_SECRET = 5;

/** Airflow's list. */
const NAMES =
  "access_key|access_token|api_key|apikey|authorization|connection_string|keyfile_dict|passphrase|passwd|password|private_key|proxies|proxy|secret|service_account|token";
const ANYWHERE = new RegExp(NAMES.replaceAll("_", "[_.-]?"), "i");
const ENDS_A_WORD = new RegExp(`(?:${NAMES})s?(?![a-z])`, "i");
const POINTS_ELSEWHERE = /_(file|path|dir)$/i;
const PASSWORD_IN_URL = /:\/\/[^/?#:@\s]*:([^/?#\s]+)@/;

export function isSensitiveName(name: string): boolean {
  return ANYWHERE.test(name);
}

export function secretsOfConnection({ type, host, login, password, schema, extra }: Connection): string[] {
  // What is also shown in the clear, as in postgres://postgres:postgres@…, is no secret.
  const isSecret = password !== undefined && ![type, host, login, schema].includes(password);
  const own = isSecret ? [password, Buffer.from(`${login ?? ""}:${password}`).toString("base64")] : [];
  return [...own, ...secretsInData(extra, false)];
}

export function secretsOfVariable(name: string, text: string): string[] {
  return secretsInData(text, isSensitiveName(name));
}

/** An environment holds much that only sounds secret, such as `no_proxy` and `TOKENIZERS_PARALLELISM`. */
export function secretsOfEnvironment(env: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(env).flatMap(([name, text = ""]) => {
    if (name.startsWith("AIRFLOW_VAR_")) return secretsOfVariable(name, text);
    if (name.startsWith("AIRFLOW_CONN_")) return secretsOfConnectionText(text);
    return secretsInData(text, ENDS_A_WORD.test(name) && !/prox/i.test(name) && !POINTS_ELSEWHERE.test(name));
  });
}

/** A task can print the text itself, in which a secret may be encoded only in part, as in `a$b%2Fc`. */
function secretsOfConnectionText(text: string): string[] {
  try {
    const secrets = secretsOfConnection(parseConnection("", text));
    const inQuery = [...text.matchAll(/[?&]([^=&]+)=([^&]+)/g)].flatMap(([, name = "", value = ""]) =>
      secretsInData(value, isSensitiveName(name)),
    );
    const [written = "", password = ""] = passwordsIn(text);
    return [...secrets, ...inQuery, ...(secrets.includes(password) ? [written] : [])];
  } catch {
    // Any part of it may be the password.
    return [text];
  }
}

/** `isSecret` when the data is under a sensitive name. Text is also looked into, as JSON and as a URL. */
function secretsInData(data: unknown, isSecret: boolean): string[] {
  if (typeof data === "object" && data !== null) {
    return Object.entries(data).flatMap(([name, part]) =>
      secretsInData(part, isSecret || isSensitiveName(name)),
    );
  }
  if (typeof data !== "string" && typeof data !== "number") return [];
  const text = String(data);
  if (/^(true|false)$/i.test(text)) return [];
  const credentials = /^(?:bearer|basic|token) +(\S+)$/i.exec(text)?.[1];
  const whole = isSecret ? [text, credentials ?? text] : [];
  const inUrl = PASSWORD_IN_URL.test(text) ? passwordsIn(text) : [];
  return [...whole, ...inUrl, ...secretsInData(jsonIn(text), isSecret)];
}

function passwordsIn(url: string): string[] {
  const [whole = "", password = ""] = PASSWORD_IN_URL.exec(url) ?? [];
  if (whole === `://${password}:${password}@`) return [];
  return [password, new URLSearchParams(`p=${password.replace(/[+&]/g, encodeURIComponent)}`).get("p") ?? ""];
}

function jsonIn(text: string): unknown {
  try {
    return /^\s*[{[]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The data with whatever is secret in it hidden, for showing a connection or a variable to a person. */
export function withoutSecrets(data: unknown, name = ""): unknown {
  if (isSensitiveName(name)) return MASK;
  if (typeof data === "string") return secretsInData(data, false).length > 0 ? MASK : data;
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map((item) => withoutSecrets(item));
  return Object.fromEntries(Object.entries(data).map(([key, part]) => [key, withoutSecrets(part, key)]));
}
