/** Connections and variables in files, in the formats of Airflow's local filesystem backend. */
import { statSync } from "node:fs";
import { Diagnostics } from "../compile/diagnostics.js";
import { readTextFile } from "../compile/text-file.js";
import { isNull, type Node, parseYaml, positionOf, valueOfNode } from "../compile/yaml/index.js";
import { connectionOf, connectionText, parseConnection } from "../model/connection.js";
import { printJson } from "../model/json.js";
import type { Limits } from "../model/limits.js";
import { messageOf, UserError } from "../model/user-error.js";
import type { Settings } from "./settings.js";

export type SecretKind = "connections" | "variables";

interface Definition {
  readonly name: string;
  readonly line: number;
  /** Read when it is asked for, so that one bad entry breaks no other. */
  text(): string;
}

const known = new Map<string, { stamp: string; definitions: ReadonlyMap<string, Definition> }>();

export function namesInFile(settings: Settings, kind: SecretKind): string[] {
  const file = settings.secretFiles[kind];
  return file === undefined ? [] : [...definitionsIn(file, kind, settings.limits).keys()];
}

/** As the file is now. No message quotes a value. */
export function textInFile(settings: Settings, kind: SecretKind, name: string): string | undefined {
  const file = settings.secretFiles[kind];
  const definition = file === undefined ? undefined : definitionsIn(file, kind, settings.limits).get(name);
  try {
    const text = definition?.text();
    if (text !== undefined && kind === "connections") parseConnection(name, text);
    return text;
  } catch (error) {
    throw new UserError(`${file}:${definition?.line}: ${messageOf(error)}`);
  }
}

function definitionsIn(file: string, kind: SecretKind, limits: Limits): ReadonlyMap<string, Definition> {
  const stats = statSync(file, { throwIfNoEntry: false });
  const stamp = `${kind} ${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
  const cached = known.get(file);
  if (cached?.stamp === stamp) return cached.definitions;
  const text = textOfFile(file, kind, limits);
  const definitions = new Map<string, Definition>();
  for (const each of /\.(json|ya?ml)$/i.test(file) ? inYaml(text, file, kind, limits) : inLines(text, file)) {
    const first = definitions.get(each.name);
    if (first)
      throw new UserError(`${file}:${each.line}: "${each.name}" is already set on line ${first.line}`);
    definitions.set(each.name, each);
  }
  known.set(file, { stamp, definitions });
  return definitions;
}

function textOfFile(file: string, kind: SecretKind, limits: Limits): string {
  try {
    return readTextFile(file, limits);
  } catch (error) {
    throw new UserError(`Cannot read ${file} (setting ${kind}_file): ${messageOf(error)}`);
  }
}

function inLines(text: string, file: string): Definition[] {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    if (/^\s*(#|$)/.test(written)) return [];
    const [, name, value = ""] = /^\s*(?:export\s+)?([^=\s]+)\s*=(.*)$/s.exec(written) ?? [];
    if (name === undefined) throw new UserError(`${file}:${index + 1}: A line must be NAME=VALUE`);
    return { name, line: index + 1, text: () => value.trim().replace(/^(["'])((?:(?!\1).)*)\1$/s, "$2") };
  });
}

function inYaml(text: string, file: string, kind: SecretKind, limits: Limits): Definition[] {
  const diagnostics = new Diagnostics();
  const root = parseYaml(text, file, { diagnostics, limits });
  const fault = diagnostics.list.find(({ severity }) => severity === "error");
  // The parser's own words may quote the line.
  if (fault) throw new UserError(`${file}:${fault.line}: This is not valid, or it sets a key a second time`);
  if (!root || isNull(root)) return [];
  if (root.kind !== "mapping")
    throw new UserError(`${file}:1: The file must be a mapping of names to ${kind}`);
  return root.entries.map(({ key, value }) => ({
    name: key.text,
    line: positionOf(key).line,
    text: () => (kind === "variables" ? variableIn(value) : connectionIn(key.text, value)),
  }));
}

/** A scalar is its text as written, so that a password such as `0123` or `no` stays itself. */
function variableIn(node: Node): string {
  if (node.tag?.match(/^![^!]/)) throw new UserError("A value that starts with ! must be in quotes");
  if (node.kind === "scalar") return node.text;
  const diagnostics = new Diagnostics();
  const value = valueOfNode(node, diagnostics);
  if (diagnostics.errorCount === 0) return printJson(value);
  throw new UserError(`The value on line ${diagnostics.list[0]?.line} is ambiguous. Put it in quotes`);
}

function connectionIn(id: string, node: Node): string {
  if (node.kind !== "mapping") return variableIn(node);
  const fields = node.entries.map(({ key, value }) => [
    key.text,
    isNull(value) && !value.tag ? null : variableIn(value),
  ]);
  return connectionText(connectionOf(id, Object.fromEntries(fields)));
}
