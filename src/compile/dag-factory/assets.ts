import type { AssetCondition } from "../../model/schedule.js";
import { didYouMean } from "../../model/suggest.js";
import { mismatch, readItems, readText } from "../read/basic.js";
import { absolutePath } from "../read/code.js";
import { readDataPath } from "../read/data-path.js";
import { isFinal, isFromRow } from "../read/final.js";
import { resolveGiven } from "../read/resolve.js";
import { type Field, withValue } from "../scope.js";
import { childOf, entryOf, type Node, readYamlFile } from "../yaml/index.js";
import { parseCondition } from "./asset-condition.js";
import { objectOf, type TypedObject } from "./typed-object.js";

const COMBINERS: Readonly<Record<string, "all" | "any">> = {
  __and__: "all",
  and: "all",
  "!and": "all",
  AssetAll: "all",
  DatasetAll: "all",
  __or__: "any",
  or: "any",
  "!or": "any",
  AssetAny: "any",
  DatasetAny: "any",
};
const ASSET_TYPE = /(^|\.)(Asset|Dataset)(Alias|All|Any|\.ref)?$/;

export function isAssetObject({ type }: TypedObject): boolean {
  return ASSET_TYPE.test(type);
}

/** The URIs of `inlets` or `outlets`. */
export function readAssets(field: Field): string[] | undefined {
  const condition = readCondition(field);
  return condition === undefined ? undefined : urisOf(condition);
}

function urisOf(condition: AssetCondition): string[] {
  return typeof condition === "string"
    ? [condition]
    : ("all" in condition ? condition.all : condition.any).flatMap(urisOf);
}

/** An asset, a list of them (all must update), any combination, or `{datasets, file}`. */
export function readCondition(field: Field): AssetCondition | undefined {
  const node = resolveGiven(field);
  if (!node) return undefined;
  const here = withValue(field, node);
  if (node.kind === "scalar") return readText(here)?.trim() || undefined;
  if (node.kind === "list") return combine(combinerNamed(node.tag) ?? "all", readItems(here));
  const object = objectOf(here);
  if (object) return assetOfObject(object);
  if (!isFinal(node) && entryOf(node, "datasets")) return readDatasets(here);
  const [entry, ...others] = node.entries;
  const combiner = others.length === 0 ? combinerNamed(entry?.key.text) : undefined;
  if (entry && combiner) return combine(combiner, readItems(withValue(field, entry.value)));
  return mismatch(field, node, "assets", "Write a list of URIs, or combine them with __and__ and __or__.");
}

function combinerNamed(name: string | undefined): "all" | "any" | undefined {
  return name !== undefined && Object.hasOwn(COMBINERS, name) ? COMBINERS[name] : undefined;
}

function combine(combiner: "all" | "any", parts: readonly Field[]): AssetCondition | undefined {
  const conditions = parts.flatMap((part) => readCondition(part) ?? []);
  if (conditions.length <= 1) return conditions[0];
  return combiner === "all" ? { all: conditions } : { any: conditions };
}

function assetOfObject(object: TypedObject): AssetCondition | undefined {
  const { field, name, args, kwargs } = object;
  const { pass } = field.scope;
  if (!isAssetObject(object))
    return object.type ? pass.error(field.value, `${object.type} is not an asset.`) : undefined;
  const combiner = combinerNamed(name);
  if (combiner) return combine(combiner, args);
  const watchers = kwargs.get("watchers");
  if (watchers)
    pass.warning(watchers.key, "Watchers are not run here: only a task or the API updates this asset.");
  if (name.endsWith("Alias")) pass.warning(field.value, "An alias is taken as one asset of that name.");
  // `Asset(name, uri)`, but `Dataset(uri, extra)`.
  const uri = kwargs.get("uri") ?? (name === "Asset" ? args[1] : undefined) ?? args[0] ?? kwargs.get("name");
  return uri ? readText(uri)?.trim() : pass.error(field.value, `This ${name} needs a uri or a name.`);
}

/** Airflow 2's form: `datasets` is a list or an expression, of URIs or of names that `file` defines. */
function readDatasets(field: Field): AssetCondition | undefined {
  const { value, scope } = field;
  const part = (name: string): Field | undefined => {
    const entry = entryOf(value, name);
    return entry && { name, ...entry, scope };
  };
  for (const { key } of value.kind === "mapping" ? value.entries : []) {
    const known = field.name === "schedule" ? ["datasets", "file", "timetable"] : ["datasets", "file"];
    if (!known.includes(key.text))
      scope.pass.error(key, `"${key.text}" does not go with "datasets".${didYouMean(key.text, known)}`);
  }
  const [datasets, file] = [part("datasets"), part("file")];
  const node = resolveGiven(datasets);
  if (!datasets || !node) return undefined;
  const isExpression = node.kind === "scalar" && !isFromRow(node);
  const condition = isExpression
    ? parseCondition(node, scope.pass)
    : readCondition(withValue(datasets, node));
  if (condition === undefined || !file) return condition;
  const uris = readNames(file);
  return uris && rename(condition, (name) => uris.get(name) ?? unknownName(name, uris, node, field));
}

function rename(condition: AssetCondition, uriOf: (name: string) => string): AssetCondition {
  if (typeof condition === "string") return uriOf(condition);
  if ("all" in condition) return { all: condition.all.map((part) => rename(part, uriOf)) };
  return { any: condition.any.map((part) => rename(part, uriOf)) };
}

function unknownName(name: string, uris: ReadonlyMap<string, string>, at: Node, { scope }: Field): string {
  scope.pass.error(at, `The file defines no dataset "${name}".${didYouMean(name, uris.keys())}`);
  return name;
}

function readNames(field: Field): Map<string, string> | undefined {
  const { pass } = field.scope;
  const path = readDataPath(field);
  if (path === undefined) return undefined;
  const file = absolutePath(path, field.value, pass.project);
  pass.inputs.files.add(file);
  const root = readYamlFile(
    file,
    { diagnostics: pass.diagnostics, limits: pass.project.limits },
    field.value,
  );
  const list = childOf(root, "datasets");
  if (list?.kind !== "list") return root && pass.error(field.value, `${file} has no list under "datasets".`);
  pass.inputs.dataFiles.add(file);
  const uris = new Map<string, string>();
  for (const item of list.items) {
    const [name, uri] = ["name", "uri"].map((key) => {
      const entry = entryOf(item, key);
      return entry && readText({ name: key, ...entry, scope: { pass, rows: [] } });
    });
    if (name === undefined || uri === undefined) pass.error(item, "A dataset needs a name and a uri.");
    else uris.set(name, uri);
  }
  return uris;
}
