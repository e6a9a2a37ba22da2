import { pastLimit } from "../../model/limits.js";
import type { Pass } from "../scope.js";
import type { Place } from "../yaml/index.js";
import { depthOf, type Item, type Layout } from "./layout.js";

/** `to` comes after `from`, because of what is written at `at`. */
export interface Link {
  readonly from: Item;
  readonly to: Item;
  readonly at: Place;
}

/** For each task and each lane group, the nodes before it and where that is written. */
export type Edges = Map<Item, Map<Item, Place>>;

/** Turns links between tasks and groups into edges between nodes that share their lanes. */
export function resolveEdges(layout: Layout, links: readonly Link[], pass: Pass): Edges {
  const members = new Members(layout);
  const edges: Edges = new Map();
  const lifted = links.flatMap((link) => lift(link, pass) ?? []);
  // A group's first and last nodes follow from the edges inside it, so those are made first.
  if (layout.groups.length > 0) lifted.sort((one, other) => other.depth - one.depth);
  const { limits } = pass.project;
  let count = 0;
  for (const { from, to, at } of lifted) {
    const [leaves, roots] = [members.leaves(from, edges), members.roots(to, edges)];
    count += leaves.length * roots.length;
    if (count > limits.config_nodes) {
      const finding = "Joining each task of one group to each of another makes too many edges";
      pass.error(
        at,
        `${pastLimit(finding, "config_nodes", limits)}.`,
        "Put an empty task between the groups.",
      );
      return new Map();
    }
    for (const root of roots) {
      const upstream = edges.get(root) ?? new Map<Item, Place>();
      edges.set(root, upstream);
      for (const leaf of leaves) if (!upstream.has(leaf)) upstream.set(leaf, at);
    }
  }
  reportCycle(edges, pass);
  if (layout.groups.length > 0) bypassEmptyGroups(edges, members);
  return edges;
}

/** Moves each end that lies in lanes of its own out to the group of those lanes. */
function lift({ from, to, at }: Link, pass: Pass): (Link & { depth: number }) | undefined {
  const [fromChain, toChain] = [chainOf(from), chainOf(to)];
  let depth = 0;
  while (depth < fromChain.length && fromChain[depth] === toChain[depth]) depth++;
  if (from === to) return pass.error(at, `"${to.name}" cannot come after itself.`);
  if (depth === fromChain.length)
    return pass.error(at, `"${to.name}" is inside "${from.name}", so it cannot come after it.`);
  if (depth === toChain.length)
    return pass.error(at, `"${to.name}" holds "${from.name}", so it cannot come after it.`);
  const outermostLanes = (chain: Item[]): Item | undefined =>
    chain.slice(depth).find((item) => item.hasLanes);
  return { from: outermostLanes(fromChain) ?? from, to: outermostLanes(toChain) ?? to, at, depth };
}

function chainOf(item: Item): Item[] {
  const chain = new Array<Item>(depthOf(item));
  for (let next: Item | undefined = item, index = chain.length; next; next = next.parent)
    chain[--index] = next;
  return chain;
}

/** The nodes that each group without lanes stands for. An empty group stands for itself. */
class Members {
  readonly #nodes = new Map<Item, Set<Item>>();
  readonly #empty = new Set<Item>();
  readonly #roots = new Map<Item, Item[]>();
  readonly #leaves = new Map<Item, Item[]>();

  constructor({ tasks, groups }: Layout) {
    if (groups.length === 0) return;
    const parents = new Set([...tasks, ...groups].map(({ parent }) => parent));
    for (const group of groups) if (!group.hasLanes && !parents.has(group)) this.#empty.add(group);
    for (const node of [...tasks, ...groups.filter((group) => group.hasLanes), ...this.#empty]) {
      for (let group = node.parent; group && !group.hasLanes; group = group.parent) {
        this.#nodes.set(group, (this.#nodes.get(group) ?? new Set<Item>()).add(node));
      }
    }
  }

  isEmpty(group: Item): boolean {
    return this.#empty.has(group);
  }

  roots(item: Item, edges: Edges): Item[] {
    return this.#ends(item, this.#roots, (nodes) =>
      [...nodes].filter((node) => ![...(edges.get(node)?.keys() ?? [])].some((before) => nodes.has(before))),
    );
  }

  leaves(item: Item, edges: Edges): Item[] {
    return this.#ends(item, this.#leaves, (nodes) => {
      const followed = new Set([...nodes].flatMap((node) => [...(edges.get(node)?.keys() ?? [])]));
      return [...nodes].filter((node) => !followed.has(node));
    });
  }

  #ends(item: Item, known: Map<Item, Item[]>, find: (nodes: ReadonlySet<Item>) => Item[]): Item[] {
    const nodes = this.#nodes.get(item);
    if (!nodes) return [item];
    const ends = known.get(item) ?? find(nodes);
    known.set(item, ends);
    return ends;
  }
}

/** What follows an empty group follows what came before it. */
function bypassEmptyGroups(edges: Edges, members: Members): void {
  for (const [node, upstream] of edges) {
    if (members.isEmpty(node)) continue;
    // The loop also visits what it adds, and so passes through a chain of empty groups.
    for (const before of upstream.keys()) {
      if (members.isEmpty(before))
        for (const [earlier, at] of edges.get(before) ?? []) upstream.set(earlier, at);
    }
    for (const before of upstream.keys()) if (members.isEmpty(before)) upstream.delete(before);
  }
}

function reportCycle(edges: Edges, pass: Pass): void {
  const finished = new Set<Item>();
  // A chain can be far longer than the call stack is deep.
  const path = new Map<Item, Iterator<[Item, Place]>>();
  const stack: Item[] = [];
  const enter = (node: Item): void => {
    const upstream = edges.get(node);
    if (!upstream || finished.has(node)) return;
    path.set(node, upstream.entries());
    stack.push(node);
  };
  for (const start of edges.keys()) {
    for (enter(start); stack.length > 0; ) {
      const node = stack.at(-1) as Item;
      const step = path.get(node)?.next();
      if (!step || step.done) {
        finished.add(node);
        path.delete(node);
        stack.pop();
      } else if (path.has(step.value[0])) {
        const cycle = stack.slice(stack.indexOf(step.value[0])).reverse();
        return void pass.error(step.value[1], describeCycle(cycle), lanesHint(cycle));
      } else enter(step.value[0]);
    }
  }
}

function describeCycle(cycle: readonly Item[]): string {
  const names = cycle.map(({ id }) => id);
  const shown = names.length > 12 ? [...names.slice(0, 10), "...", ...names.slice(-1)] : names;
  return `These tasks form a cycle: ${[...shown, names[0]].join(" -> ")}.`;
}

function lanesHint(cycle: readonly Item[]): string | undefined {
  const lanes = cycle.find((item) => item.hasLanes);
  return lanes && `From outside, "${lanes.id}" is one step, so no task can stand between two of its own.`;
}
