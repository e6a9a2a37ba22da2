import { type Arg, type Callable, leavesOf } from "../model/arg.js";
import type { Callbacks, Dag } from "../model/dag.js";
import type { Position } from "../model/diagnostic.js";
import type { Item } from "./dag/layout.js";
import type { Origin } from "./origin.js";
import { type ResolvedValue, resolvedValues } from "./resolved-config.js";
import { versionOf } from "./version.js";
import { childOf, type Entry, entryOf, type Node, type Place, positionOf } from "./yaml/index.js";

export interface Where {
  /** The id of a task. */
  readonly task?: string;
  /** The id of a group or a lane group. */
  readonly group?: string;
  /** A key as dagfleet spells it, the name of an argument, or `callable` for the task's function. */
  readonly key?: string;
}

export interface CallableUse {
  readonly callable: Callable;
  readonly position: Position;
  readonly task?: string;
  /** `task` is the task's own function. */
  readonly role: "task" | "callback" | "argument" | "macro" | "doc";
}

const CALLABLE_KEYS = ["call", "python_callable", "python_callable_name"];
const HOLDERS = ["args", "op_kwargs", "partial", "expand", "for_each"];

/** A `Dag`, and where its parts are written. */
export class CompiledDag {
  #version: string | undefined;

  constructor(
    readonly dag: Dag,
    /** Absolute, or a name in angle brackets. */
    readonly file: string,
    private readonly origin: Origin,
    private readonly row?: Place,
  ) {}

  get version(): string {
    this.#version ??= versionOf(this.dag);
    return this.#version;
  }

  /** The same DAG, from a later reading of its files. */
  movedTo(origin: Origin, row: Place): CompiledDag {
    const moved = new CompiledDag(this.dag, this.file, origin, row);
    moved.#version = this.#version;
    return moved;
  }

  /** Of the DAG's id, or of its fleet's template. */
  get position(): Position {
    return positionOf(this.origin.at);
  }

  get rowPosition(): Position | undefined {
    return this.row && positionOf(this.row);
  }

  /** Where a key is written, through any `default_args`; failing that, its task or group; failing that, the DAG. */
  locate({ task, group, key }: Where): Position {
    const item = this.#itemOf(task, group);
    const names = key === "callable" ? CALLABLE_KEYS : key === undefined ? [] : [key, `${key}_name`];
    const own = item?.node ?? this.origin.config;
    const holders: (Node | undefined)[] = [own, ...HOLDERS.map((name) => childOf(own, name))];
    for (let outer = item?.parent; outer; outer = outer.parent)
      holders.push(childOf(outer.node, "default_args"));
    holders.push(childOf(this.origin.config, "default_args"));
    const entry = holders.flatMap((holder) =>
      names.flatMap((name): Entry | [] => entryOf(holder, name) ?? []),
    )[0];
    if (!entry) return positionOf(item?.at ?? this.origin.at);
    return positionOf(key === "callable" ? entry.value : entry.key);
  }

  /** Every function that the DAG names. */
  callables(): CallableUse[] {
    const { dag } = this;
    const uses: CallableUse[] = [];
    const add = (callable: Callable, role: CallableUse["role"], key: string, task?: string): void => {
      uses.push({
        callable,
        role,
        position: this.locate({ task, key }),
        ...(task !== undefined && { task }),
      });
    };
    const addCallbacks = (callbacks: Callbacks = {}, task?: string): void => {
      for (const [event, list] of Object.entries(callbacks)) {
        for (const { callable } of list) add(callable, "callback", `on_${event}_callback`, task);
      }
    };
    const addLeaves = (arg: Arg, role: CallableUse["role"], key: string, task?: string): void => {
      for (const leaf of leavesOf(arg)) if (leaf.$ === "callable") add(leaf.callable, role, key, task);
    };
    addCallbacks(dag.callbacks);
    addLeaves(Object.values(dag.templates.macros ?? {}), "macro", "user_defined_macros");
    if (dag.docFunction) add(dag.docFunction.callable, "doc", "doc_md_python_callable");
    for (const { id, callable, callbacks, args } of dag.tasks) {
      if (callable) add(callable, "task", "callable", id);
      addCallbacks(callbacks, id);
      for (const [name, arg] of Object.entries(args)) addLeaves(arg, "argument", name, id);
    }
    return uses;
  }

  /** Every value of the config once its defaults are merged in, in order, with where it is written. */
  resolvedConfig(): ResolvedValue[] {
    return resolvedValues(this.origin.config, this.dag, this.rowPosition);
  }

  #itemOf(task: string | undefined, group: string | undefined): Item | undefined {
    const { dag, origin } = this;
    if (task !== undefined) return origin.layout.tasks[indexIn(dag.tasks, task)];
    if (group === undefined) return undefined;
    const { groups } = origin.layout;
    return (
      groups.filter(({ hasLanes }) => hasLanes)[indexIn(dag.laneGroups, group)] ??
      groups[indexIn(dag.groups, group)]
    );
  }
}

const indexes = new WeakMap<object, Map<string, number>>();

function indexIn(nodes: readonly { readonly id: string }[], id: string): number {
  const index = indexes.get(nodes) ?? new Map(nodes.map((node, at) => [node.id, at]));
  indexes.set(nodes, index);
  return index.get(id) ?? -1;
}
