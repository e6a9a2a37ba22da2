import type { Graph, Vertex } from "../graph.js";

export interface Rank {
  /** Under the default weight rule, the highest priority among the tasks that wait for this one. */
  readonly inheritedPriority: number;
  /** Orders tasks of equal priority within a run. Higher goes first. */
  readonly weight: number;
}

const ranksByGraph = new WeakMap<Graph, Map<Vertex, Rank>>();

export function rankOf(graph: Graph, vertex: Vertex): Rank {
  const ranks = ranksByGraph.get(graph) ?? rankAll(graph);
  ranksByGraph.set(graph, ranks);
  return ranks.get(vertex) as Rank;
}

function rankAll(graph: Graph): Map<Vertex, Rank> {
  const ranks = new Map<Vertex, Rank>();
  const priorityOf = (vertex: Vertex): number => ("task" in vertex ? vertex.task.priority : 0);
  const highest = (vertices: readonly Vertex[], score: (vertex: Vertex) => number, least: number): number =>
    vertices.reduce((best, vertex) => Math.max(best, score(vertex)), least);
  const before = new Map<Vertex, number>();
  const after = new Map<Vertex, number>();
  const urgency = new Map<Vertex, number>();
  for (const scope of graph.scopes) {
    for (const vertex of scope.vertices) {
      before.set(vertex, priorityOf(vertex) + highest(vertex.upstream, (up) => before.get(up) as number, 0));
    }
    for (const vertex of scope.vertices.toReversed()) {
      const inherited = highest(vertex.downstream, (down) => urgency.get(down) as number, -Infinity);
      urgency.set(vertex, Math.max(priorityOf(vertex), inherited));
      after.set(
        vertex,
        priorityOf(vertex) + highest(vertex.downstream, (down) => after.get(down) as number, 0),
      );
      if (!("task" in vertex)) continue;
      // In a lane the later stage goes first, so that lanes finish. Elsewhere the longest path ahead does.
      const rule = vertex.task.weightRule ?? (scope.group ? "upstream" : "downstream");
      const weights = {
        upstream: before.get(vertex),
        downstream: after.get(vertex),
        absolute: priorityOf(vertex),
      };
      ranks.set(vertex, {
        inheritedPriority: rule === "downstream" ? inherited : -Infinity,
        weight: weights[rule] as number,
      });
    }
  }
  return ranks;
}
