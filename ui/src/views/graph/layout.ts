import { Graph, layout } from "@dagrejs/dagre";
import { ownerOf, type TaskTree, type TreeNode } from "./task-tree";

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Point {
  readonly node: TreeNode;
  readonly width: number;
  readonly height: number;
  readonly isOpen: boolean;
}

export interface Route {
  readonly from: TreeNode;
  readonly to: TreeNode;
  /** The bends that take it round other boxes. */
  readonly via: readonly Point[];
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly boxes: Box[];
  readonly routes: Route[];
}

/** Left to right, or top to bottom. */
export type Direction = "LR" | "TB";

/** An edge, and the two siblings that hold its ends. */
interface Link {
  readonly from: TreeNode;
  readonly to: TreeNode;
  readonly between: readonly [string, string];
}

const HEIGHT = 52;
const PADDING = 14;
const GROUP_HEAD = 36;
const CHARACTER = 7.4;

const widthOf = ({ label }: TreeNode): number => Math.min(300, Math.max(132, 54 + label.length * CHARACTER));

function lineage(node: TreeNode): TreeNode[] {
  return node.parent ? [...lineage(node.parent), node] : [node];
}

/** The edges between what can be seen, by the innermost group that holds both ends. */
function linksOf({ byId }: TaskTree, isOpen: (id: string) => boolean): Map<TreeNode | undefined, Link[]> {
  const seenAs = (node: TreeNode): TreeNode[] => {
    const line = lineage(node);
    const folded = line.findIndex(({ id, task }) => !task && !isOpen(id));
    return folded < 0 ? line : line.slice(0, folded + 1);
  };
  const links = new Map<TreeNode | undefined, Link[]>();
  const drawn = new Set<string>();
  for (const node of byId.values()) {
    for (const id of [...(node.task?.upstream ?? []), ...(node.lanes?.upstream ?? [])]) {
      const before = byId.get(ownerOf(id));
      if (!before) continue;
      const [start, end] = [seenAs(before), seenAs(node)];
      const fork = start.findIndex((each, depth) => each !== end[depth]);
      const [one, other, from, to] = [start[fork], end[fork], start.at(-1), end.at(-1)];
      if (!one || !other || !from || !to || drawn.has(`${from.id}\n${to.id}`)) continue;
      drawn.add(`${from.id}\n${to.id}`);
      if (!links.has(one.parent)) links.set(one.parent, []);
      links.get(one.parent)?.push({ from, to, between: [one.id, other.id] });
    }
  }
  return links;
}

/** Each open group is laid out alone and then placed as one box, since an edge may end on a group. */
export function layOut(tree: TaskTree, isOpen: (id: string) => boolean, direction: Direction): Drawing {
  const links = linksOf(tree, isOpen);
  const draw = (nodes: readonly TreeNode[], group?: TreeNode): Drawing => {
    const graph = new Graph().setGraph({ rankdir: direction, nodesep: 18, ranksep: 44 });
    const insides = nodes.map((node) =>
      !node.task && isOpen(node.id) ? draw(node.children, node) : undefined,
    );
    // Ids are users' text, and the library keeps them as the keys of plain objects.
    const key = (id: string): string => `:${id}`;
    nodes.forEach((node, at) => {
      const inside = insides[at];
      const width = inside ? Math.max(inside.width + 2 * PADDING, widthOf(node) + 90) : widthOf(node);
      graph.setNode(key(node.id), { width, height: inside ? inside.height + GROUP_HEAD + PADDING : HEIGHT });
    });
    const own = links.get(group) ?? [];
    for (const { between } of own) graph.setEdge(key(between[0]), key(between[1]), {});
    layout(graph);
    const boxes: Box[] = [];
    const routes: Route[] = own.map(({ from, to, between }) => {
      const points: Point[] = graph.edge(key(between[0]), key(between[1])).points;
      // Past its two ends, the points are by turns between two ranks and in one.
      return { from, to, via: points.slice(1, -1).filter((_, at) => at % 2 === 1) };
    });
    nodes.forEach((node, at) => {
      const { x, y, width, height } = graph.node(key(node.id));
      const inside = insides[at];
      boxes.push({ node, x: x - width / 2, y: y - height / 2, width, height, isOpen: inside !== undefined });
      if (!inside) return;
      const moved = <P extends Point>(point: P): P => ({
        ...point,
        x: point.x + x - inside.width / 2,
        y: point.y + y - height / 2 + GROUP_HEAD,
      });
      boxes.push(...inside.boxes.map(moved));
      routes.push(...inside.routes.map((route) => ({ ...route, via: route.via.map(moved) })));
    });
    const { width, height } = graph.graph();
    return { width, height, boxes, routes };
  };
  return draw(tree.roots);
}

/** The SVG path of a smooth arrow between two boxes. */
export function arrowPath(start: Box, via: readonly Point[], end: Box, direction: Direction): string {
  // It is worked out from left to right, and written with the axes swapped if it goes down.
  const isDown = direction === "TB";
  const turned = ({ x, y }: Point): Point => (isDown ? { x: y, y: x } : { x, y });
  const pair = (x: number, y: number): string => (isDown ? `${y} ${x}` : `${x} ${y}`);
  const sideOf = (box: Box, along: 0 | 1): Point => {
    const [corner, size] = [turned(box), turned({ x: box.width, y: box.height })];
    return { x: corner.x + along * size.x, y: corner.y + size.y / 2 };
  };
  const tip = sideOf(end, 0);
  const points = [sideOf(start, 1), ...via.map(turned), { ...tip, x: tip.x - 7 }];
  const steps = points.map(({ x, y }, at) => {
    const before = points[at - 1];
    if (!before) return `M${pair(x, y)}`;
    const reach = Math.max(Math.abs(x - before.x) / 2, 16);
    return `C${pair(before.x + reach, before.y)} ${pair(x - reach, y)} ${pair(x, y)}`;
  });
  return `${steps.join("")}l${pair(6, 0)}m${pair(-5, -4)}l${pair(5, 4)}l${pair(-5, 4)}`;
}
