import type { Position } from "../../model/diagnostic.js";
import type { CompiledDag } from "../compiled-dag.js";
import { currentOperatorPath } from "../dag-factory/import-paths.js";
import {
  OBSOLETE_TASK_KEY,
  OLD_DAG_KEYS,
  OLD_TASK_KEYS,
  OLD_TRIGGER_RULES,
} from "../dag-factory/old-keys.js";
import { isDefaultsFile } from "../defaults.js";
import {
  childOf,
  type Entry,
  entryOf,
  type Mapping,
  type Node,
  type Place,
  positionOf,
  type Scalar,
} from "../yaml/index.js";
import { type Left, scheduleSpelling } from "./schedule-interval.js";
import type { Edit, Lines } from "./text.js";
import { liftEntries, nestValue, removeEntry, replaceScalar, tagToKey } from "./yaml-edits.js";

/** One old spelling, with the edits that replace it or the reason why there are none. */
export type Spelling = { readonly at: Position; readonly old: string } & (
  | { readonly now: string; readonly edits: readonly Edit[] }
  | Left
);

export interface SpellingContext {
  readonly lines: Lines;
  /** The DAGs that take their schedule from the key at this position. */
  scheduledBy(key: Position): readonly CompiledDag[];
  readonly airflow3Names: boolean;
}

/** dag-factory 1.x takes only objects for these. */
const TIMEDELTA_KEYS = /^(dagrun_timeout|execution_timeout)$/;
const OLD_TAGS = /^!(join|and|or)$/;
const AWKWARD: Left = { why: "It is laid out in a way that convert cannot rewrite." };

/** Finds the old spellings of one file. A key counts only at a level where the compiler would honour it. */
export function findSpellings(root: Node, context: SpellingContext): Spelling[] {
  const finder = new Finder(context);
  const isDefaults = isDefaultsFile(root.source.file) && !entryOf(root, "default");
  if (isDefaults) finder.dag(root);
  for (const { key, value } of !isDefaults && root.kind === "mapping" ? root.entries : []) {
    finder.dag(value);
    // What holds anchors may be merged in at any level.
    if (/^(x-|\.)/.test(key.text)) finder.task(value);
  }
  finder.tags(root);
  return [...finder.found.values()];
}

class Finder {
  /** By offset, since an anchor's keys are met again at each alias. */
  readonly found = new Map<number, Spelling>();
  readonly #seen = new Set<Node>();
  readonly #lines: Lines;

  constructor(private readonly context: SpellingContext) {
    this.#lines = context.lines;
  }

  dag(node: Node): void {
    if (node.kind !== "mapping") return;
    for (const entry of node.entries) {
      const name = entry.key.text.toLowerCase();
      if (Object.hasOwn(OLD_DAG_KEYS, name)) this.#oldKey(node, entry, OLD_DAG_KEYS[name] as string);
      if (name === "schedule" || OLD_DAG_KEYS[name] === "schedule") this.#conditions(entry.value);
      else if (name === "default_args") this.task(entry.value);
      else if (name === "tasks") for (const task of membersOf(entry.value)) this.task(task);
      else if (name === "task_groups") {
        for (const group of membersOf(entry.value)) this.task(childOf(group, "default_args"));
      }
    }
  }

  task(node: Node | undefined): void {
    if (node?.kind !== "mapping") return;
    for (const entry of node.entries) {
      const { key, value } = entry;
      const name = key.text.toLowerCase();
      if (Object.hasOwn(OLD_TASK_KEYS, name)) this.#oldKey(node, entry, OLD_TASK_KEYS[name] as string);
      else if (name === OBSOLETE_TASK_KEY) this.#add(key, name, "", removeEntry(this.#lines, entry));
      else if (name === "partial" && entryOf(node, "operator")) this.task(value);
      else if (value.kind === "scalar" && name === "operator")
        this.#respell(value, currentOperatorPath(value.text));
      else if (
        value.kind === "scalar" &&
        name === "trigger_rule" &&
        Object.hasOwn(OLD_TRIGGER_RULES, value.text)
      ) {
        this.#respell(value, OLD_TRIGGER_RULES[value.text] as string);
      }
    }
  }

  tags(node: Node, owner?: Scalar): void {
    if (node.kind === "scalar" || this.#seen.has(node)) return;
    this.#seen.add(node);
    if (node.kind === "mapping") {
      for (const { key, value } of node.entries) this.tags(value, key);
      return;
    }
    const [tag, name] = OLD_TAGS.exec(node.tag ?? "") ?? [];
    if (tag) this.#add(node, tag, `__${name}__`, tagToKey(this.#lines, node, `__${name}__`, owner));
    for (const item of node.items) this.tags(item);
  }

  #conditions(node: Node): void {
    if (node.kind === "list") for (const item of node.items) this.#conditions(item);
    for (const { key, value } of node.kind === "mapping" ? node.entries : []) {
      if (/^(and|or)$/.test(key.text)) this.#respell(key, `__${key.text}__`);
      if (key.text !== "extra") this.#conditions(value);
    }
  }

  #oldKey(holder: Mapping, entry: Entry, now: string): void {
    const { key } = entry;
    const rival = holder.entries.find((other) => other !== entry && currentName(other.key) === now);
    const value = rival
      ? { why: `"${rival.key.text}" is given beside it.`, hint: `Keep the one that you mean, as "${now}".` }
      : this.#valueEdits(holder, entry, now);
    if (value && "why" in value) this.found.set(key.offset, { at: positionOf(key), old: key.text, ...value });
    else {
      const renaming = replaceScalar(this.#lines, key, now);
      this.#add(key, key.text, now, renaming && value && [...renaming, ...value]);
    }
  }

  #valueEdits(holder: Mapping, entry: Entry, now: string): Edit[] | Left | undefined {
    const lines = this.#lines;
    const { key, value } = entry;
    const isInBraces = lines.match(/\{/y, lines.offsetOf(holder)) !== null;
    const isSeconds = value.kind === "scalar" && /^[\d._]+$/.test(value.text);
    if (isSeconds && TIMEDELTA_KEYS.test(now)) {
      return nestValue(lines, entry, isInBraces, { __type__: "datetime.timedelta" }, "seconds");
    }
    if (isSeconds && now === "execution_delta") return replaceScalar(lines, value, `${value.text} seconds`);
    if (key.text.toLowerCase() === "schedule_interval") {
      const dags = this.context.scheduledBy(positionOf(key));
      const spelling = scheduleSpelling(value, dags, this.context.airflow3Names);
      if (spelling === undefined) return [];
      return "why" in spelling
        ? spelling
        : nestValue(lines, entry, isInBraces, spelling.fields, spelling.inner);
    }
    const [callable, params] = [entryOf(value, "callable"), entryOf(value, "params")];
    if (now !== "schedule" || !callable) return [];
    const [type, lifted] = [
      replaceScalar(lines, callable.key, "__type__"),
      params ? liftEntries(lines, params) : [],
    ];
    return type && lifted && [...type, ...lifted];
  }

  #respell(scalar: Scalar, now: string): void {
    if (now !== scalar.text) this.#add(scalar, scalar.text, now, replaceScalar(this.#lines, scalar, now));
  }

  #add(at: Place, old: string, now: string, edits: Edit[] | undefined): void {
    this.found.set(at.offset, { at: positionOf(at), old, ...(edits ? { now, edits } : AWKWARD) });
  }
}

function currentName({ text }: Scalar): string {
  const name = text.toLowerCase();
  return OLD_DAG_KEYS[name] ?? OLD_TASK_KEYS[name] ?? name;
}

function membersOf(node: Node): readonly Node[] {
  return node.kind === "scalar"
    ? []
    : node.kind === "list"
      ? node.items
      : node.entries.map(({ value }) => value);
}
