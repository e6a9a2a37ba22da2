import { SHORTEST_SECRET } from "../model/sensitive.js";

/** A piece of a secret that is any shorter could well be innocent text. */
const SHORTEST_PIECE = 8;
/** Default passwords that are no secret, and that logs and data are full of. */
const WELL_KNOWN = ["airflow", "dagfleet", "postgres"];

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");
const doubled = (text: string): string => text.replaceAll("\\", "\\\\");
const json = (text: string): string => JSON.stringify(text).slice(1, -1);

/** The ways in which programs print a secret. */
export function spellingsOf(secret: string): string[] {
  const text = Buffer.from(secret.trim()).toString();
  if (text.length < SHORTEST_SECRET || WELL_KNOWN.includes(text)) return [];
  // A key of many lines is printed line by line, indented or with a prefix.
  const lines = text.split("\n").map((line) => line.trim());
  const pieces = [...lines, ...base64Runs(text)].filter(({ length }) => length >= SHORTEST_PIECE);
  const base64 = Buffer.from(text).toString("base64");
  return [...new Set([text, ...inUrls(text), ...inQuotes(text), base64, ...pieces])];
}

function inUrls(text: string): string[] {
  const loose = encodeURIComponent(text);
  const strict = loose.replace(/[!'()*]/g, (sign) => `%${hex(sign.charCodeAt(0), 2).toUpperCase()}`);
  return [
    loose,
    loose.replaceAll("'", "%27"),
    strict,
    strict.replaceAll("%2F", "/"),
    strict.replaceAll("%20", "+"),
    strict.replace(/%../g, (escaped) => escaped.toLowerCase()),
    encodeURI(text),
    new URLSearchParams({ "": text }).toString().slice(1),
  ];
}

/** As JSON, Python's `repr`, Node's `inspect`, a shell's trace and SQL quote it. */
function inQuotes(text: string): string[] {
  const asciiJson = json(text).replace(/[\u007f-\uffff]/g, (sign) => `\\u${hex(sign.charCodeAt(0), 4)}`);
  const repr = doubled(text).replace(/[\n\r\t]/g, json);
  const bytesRepr = Buffer.from(repr)
    .toString("latin1")
    .replace(/[\u007f-\u00ff]/g, (byte) => `\\x${hex(byte.charCodeAt(0), 2)}`);
  const once = [json(text), asciiJson, repr, bytesRepr];
  return [
    ...[...once, doubled(json(text)), doubled(asciiJson)].flatMap((one) => [one, one.replaceAll("'", "\\'")]),
    json(json(text)),
    json(asciiJson),
    text.replaceAll("'", "'\\''"),
    ...[text, doubled(text)].flatMap((one) => [one.replaceAll("'", "''"), one.replace(/['%]/g, "$&$&")]),
  ];
}

/** What the text becomes inside longer base64, at each of the three offsets, less what its neighbours change. */
function base64Runs(text: string): string[] {
  return [0, 1, 2].map((offset) => {
    const bytes = Buffer.from(" ".repeat(offset) + text);
    return bytes.toString("base64").slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}
