/** Which of a template's values come from outside, as far as its source tells. */
import type { Origin } from "../../template/python/types.js";
import { type Expression, operandsOf } from "../../template/syntax/tree.js";

export interface Taint {
  readonly origins: ReadonlySet<Origin>;
  /** Params with a default of the author's. They are outside values only in a run whose conf gives them. */
  readonly params: ReadonlySet<string>;
  /** The author's own text that may be part of the value. */
  readonly literals: readonly string[];
  /** Some part of it is marked as code. */
  readonly hasCode: boolean;
}

export interface Names {
  /** Rows, and the names that blocks have set. */
  readonly own: Map<string, Taint>;
  readonly authorsParams: ReadonlySet<string>;
}

export const CLEAN: Taint = { origins: new Set(), params: new Set(), literals: [], hasCode: false };

const ORIGINS: Readonly<Record<string, Origin>> = {
  conn: "connection",
  dag_run: "conf",
  inlet_events: "conf",
  params: "conf",
  run_id: "task",
  task: "task",
  task_instance: "task",
  ti: "task",
  triggering_asset_events: "conf",
  var: "variable",
};
const HARMLESS_FIELD =
  /^(dag_id|task_id|try_number|max_tries|map_index|run_type|state|run_after|\w+_date|data_interval_\w+)$/;
const CODE_FILTERS = ["safe", "identifier"];
/** Filters and methods whose arguments end up in their result, from this position on. */
const PASSES_ON: Readonly<Record<string, number>> = {
  d: 0,
  default: 0,
  format: 0,
  get: 1,
  join: 0,
  replace: 1,
};

export const fromOrigin = (origin: Origin): Taint => ({ ...CLEAN, origins: new Set([origin]) });
export const isOutside = ({ origins, params }: Taint): boolean => origins.size + params.size > 0;

export function merged(taints: readonly Taint[]): Taint {
  return {
    origins: new Set(taints.flatMap(({ origins }) => [...origins])),
    params: new Set(taints.flatMap(({ params }) => [...params])),
    literals: taints.flatMap(({ literals }) => literals),
    hasCode: taints.some(({ hasCode }) => hasCode),
  };
}

export function taintOf(node: Expression | undefined, names: Names): Taint {
  if (!node) return CLEAN;
  const all = (nodes: readonly (Expression | undefined)[]): Taint =>
    merged(nodes.map((one) => taintOf(one, names)));
  const known = fieldTaint(node, names);
  if (known) return known;
  switch (node.kind) {
    case "literal":
      return typeof node.value === "string" ? { ...CLEAN, literals: [node.value] } : CLEAN;
    case "name": {
      const origin = Object.hasOwn(ORIGINS, node.name) ? ORIGINS[node.name] : undefined;
      return names.own.get(node.name) ?? (origin ? fromOrigin(origin) : CLEAN);
    }
    case "choice":
      return all([node.yes, node.no]);
    case "compare":
    case "test":
    case "not":
      return CLEAN;
    case "item":
    case "slice":
    case "call":
    case "filter": {
      if (node.kind === "filter" && CODE_FILTERS.includes(node.name)) return { ...CLEAN, hasCode: true };
      const [owner, ...args] = operandsOf(node);
      const method = node.kind === "call" && owner?.kind === "attribute" ? owner.name : "";
      const name = node.kind === "filter" ? node.name : method;
      const from = Object.hasOwn(PASSES_ON, name) ? PASSES_ON[name] : args.length;
      const passed = all(args.slice(from));
      const literals = passed.literals.filter((text) => text !== "" || !/join|replace/.test(name));
      return merged([all([owner]), { ...all(args.slice(0, from)), literals: [] }, { ...passed, literals }]);
    }
    default:
      return all(operandsOf(node));
  }
}

/** For a field of one of the context's objects that is known better than the object as a whole. */
function fieldTaint(node: Expression, { own, authorsParams }: Names): Taint | undefined {
  if (node.kind !== "attribute" && node.kind !== "item") return undefined;
  if (node.of.kind !== "name" || own.has(node.of.name)) return undefined;
  const field =
    node.kind === "attribute" ? node.name : node.key.kind === "literal" ? String(node.key.value) : "";
  const owner = node.of.name;
  if (owner === "params")
    return authorsParams.has(field) ? { ...CLEAN, params: new Set([field]) } : undefined;
  if (!["ti", "task_instance", "dag_run", "task"].includes(owner)) return undefined;
  if (field === "xcom_pull") return fromOrigin("output");
  return HARMLESS_FIELD.test(field) ? CLEAN : undefined;
}
