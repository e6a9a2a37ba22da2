import { pastLimit } from "../../model/limits.js";
import { didYouMean } from "../../model/suggest.js";
import type { Fields } from "../keys/fields.js";
import { GROUP_VOCABULARY, TASK_VOCABULARY } from "../keys/vocabularies.js";
import { readBoolean, readScalar, readText } from "../read/basic.js";
import { mentionsRow } from "../read/row-reads.js";
import type { Field, Scope } from "../scope.js";
import { describeNode, entryOf, isNull, type Mapping, type Place, positionOf } from "../yaml/index.js";
import { namedEntries } from "./named-entries.js";
import { checkName } from "./names.js";

/** A task, a group, or the lanes that a `for_each` puts around one task. */
export interface Item {
  readonly kind: "task" | "group" | "task lanes";
  /** As `dependencies` name it. */
  readonly name: string;
  readonly at: Place;
  readonly node: Mapping;
  /** Its place among the tasks, or among the groups. */
  readonly index: number;
  readonly hasLanes: boolean;
  id: string;
  parent?: Item;
}

/** Each of many faults searches all names for a suggestion, which must not take for ever. */
const MOST_NAMES_SEARCHED = 2000;

/** A DAG's tasks and groups, with their ids and nesting. */
export class Layout {
  readonly tasks: readonly Item[];
  /** Outer ones come first. */
  readonly groups: Item[] = [];
  readonly #byName = new Map<string, Item>();
  readonly #byId = new Map<string, Item>();
  readonly #prefixes = new Map<Item, string>();

  constructor(
    dag: Fields,
    private readonly scope: Scope,
  ) {
    const groups = this.#readItems(dag.get("task_groups"), "group");
    this.tasks = this.#readItems(dag.get("tasks"), "task");
    for (const group of groups) this.#placeGroup(group);
    for (const task of this.tasks) this.#placeTask(task, groups.length > 0);
  }

  /** By its short name or its full id. */
  find(name: string): Item | undefined {
    return this.#byName.get(name) ?? this.#byId.get(name);
  }

  withId(id: string): Item | undefined {
    return this.#byId.get(id);
  }

  /** A sentence that suggests the nearest name, or nothing. */
  suggest(name: string, kind?: Item["kind"]): string {
    if (this.#byName.size > MOST_NAMES_SEARCHED) return "";
    const items = [...this.#byName.values()].filter((item) => kind === undefined || item.kind === kind);
    return didYouMean(
      name,
      items.map((item) => item.name),
    );
  }

  #readItems(field: Field | undefined, kind: "task" | "group"): Item[] {
    const items: Item[] = [];
    const vocabulary = kind === "task" ? TASK_VOCABULARY : GROUP_VOCABULARY;
    for (const [named, node] of namedEntries(field, kind === "task" ? "task_id" : "group_name", vocabulary)) {
      const name = this.#readName(named, kind);
      const hasLanes = kind === "group" && (isGiven(node, "for_each") || isGiven(node, "expand"));
      const item = { kind, name, id: name, at: named.value, node, index: items.length, hasLanes };
      if (this.#claim(this.#byName, name, item)) items.push(item);
    }
    return items;
  }

  #readName(field: Field, kind: "task" | "group"): string {
    const { value } = field;
    const name = readText(field);
    if (name !== undefined) return checkName(name, kind, value, this.scope.pass);
    if (isNull(value)) this.scope.pass.error(value, `This ${kind} needs a name.`);
    this.scope.pass.isPartial = true;
    return value.kind === "scalar" && mentionsRow(value, this.scope) ? value.text : `?${value.offset}`;
  }

  #claim(names: Map<string, Item>, name: string, item: Item): boolean {
    const first = names.get(name);
    if (!first) return names.set(name, item).size > 0;
    const lines = `on lines ${positionOf(first.at).line} and ${positionOf(item.at).line}`;
    this.scope.pass.diagnostics.error(item.at, `Two tasks or groups are named "${name}", ${lines}.`, {
      related: [{ at: first.at, message: "The first is here." }],
    });
    return false;
  }

  #placeGroup(group: Item): void {
    const { pass } = this.scope;
    const unplaced = new Set<Item>();
    for (let next: Item | undefined = group; next && !this.#prefixes.has(next); next = next.parent) {
      unplaced.add(next);
      const parent = this.#groupNamedBy(next, "parent_group_name");
      if (parent && unplaced.has(parent)) pass.error(next.at, `The group "${next.name}" lies inside itself.`);
      else next.parent = parent;
    }
    for (const item of [...unplaced].reverse()) {
      if (depthOf(item) >= pass.project.limits.config_depth) {
        item.parent = pass.error(
          item.at,
          `${pastLimit("Groups are nested too deeply", "config_depth", pass.project.limits)}.`,
        );
      }
      this.#giveId(item);
      const isPrefix = readBoolean(this.#field(item, "prefix_group_id")) ?? true;
      this.#prefixes.set(item, isPrefix ? `${item.id}.` : "");
      this.groups.push(item);
    }
  }

  #placeTask(task: Item, hasGroups: boolean): void {
    const named = entryOf(task.node, "task_group_name");
    if (hasGroups) task.parent = this.#groupNamedBy(task, "task_group_name");
    else if (named && !isNull(named.value)) {
      this.scope.pass.warning(named.key, 'This DAG has no "task_groups", so "task_group_name" is ignored.');
    }
    this.#giveId(task);
    if (!isGiven(task.node, "for_each")) return;
    const [name, id] = [`${task.name}[]`, `${task.id}[]`];
    task.parent = { ...task, kind: "task lanes", name, id, hasLanes: true };
    this.groups.push(task.parent);
    this.#byName.set(name, task.parent);
    this.#byId.set(id, task.parent);
  }

  #giveId(item: Item): void {
    if (item.parent) item.id = `${this.#prefixes.get(item.parent)}${item.name}`;
    this.#claim(this.#byId, item.id, item);
  }

  #groupNamedBy(item: Item, key: string): Item | undefined {
    const field = this.#field(item, key);
    const name = readScalar(field, "the name of a group");
    if (field && !name && !isNull(field.value)) this.scope.pass.isPartial = true;
    const group = name && this.#byName.get(name.text);
    if (!name || group?.kind === "group") return group;
    if (this.scope.pass.isPartial) return undefined;

    return this.scope.pass.error(
      name,
      `There is no group ${describeNode(name)}.${this.suggest(name.text, "group")}`,
    );
  }

  #field({ node }: Item, name: string): Field | undefined {
    const entry = entryOf(node, name);
    return entry && { name, ...entry, scope: this.scope };
  }
}

export function depthOf(item: Item | undefined): number {
  return item ? 1 + depthOf(item.parent) : 0;
}

/** The innermost lanes around an item. */
export function lanesAround({ parent }: Item): Item | undefined {
  return !parent || parent.hasLanes ? parent : lanesAround(parent);
}

function isGiven(node: Mapping, key: string): boolean {
  const entry = entryOf(node, key);
  return entry !== undefined && !isNull(entry.value);
}
