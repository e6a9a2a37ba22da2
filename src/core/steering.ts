import type { TaskRecord } from "../model/records.js";
import { type Graph, seenFrom, type Vertex, withDescendants } from "./graph.js";

/** The nodes beside `from` that its decision skips. */
export function steeredPast(
  graph: Graph,
  from: Vertex,
  steering: NonNullable<TaskRecord["steering"]>,
): Iterable<Vertex> {
  if ("skip" in steering) {
    if (steering.skip === "lane") return from.scope.vertices;
    return steering.skip === "children" ? from.downstream : withDescendants(from.downstream);
  }
  const chosen = steering.follow
    .flatMap((id) => graph.tasksOf(id))
    .flatMap((task) => seenFrom(from.scope, graph.vertices.get(task.id) as Vertex) ?? []);
  // A child that also comes after a chosen task is a join, and stays.
  const followed = withDescendants(chosen);
  return from.downstream.filter((child) => !followed.has(child));
}
