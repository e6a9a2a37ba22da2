import { z } from "zod";
import { TRIGGER_RULES } from "../../model/states.js";
import { Count } from "./common.js";

const node = {
  id: z.string(),
  lane_group: z.string().nullable().describe("The innermost lane group around it."),
  upstream: z.array(z.string()).describe("Tasks and lane groups with the same `lane_group`."),
  trigger_rule: z.enum(TRIGGER_RULES),
};

export const GraphTask = z
  .object({
    ...node,
    group: z.string().nullable(),
    operator: z.string(),
    callable: z.string().nullable(),
    mapped: z.boolean().describe("It has an `expand`."),
    owner: z.string(),
    retries: Count,
    retry_delay_s: z.number(),
    timeout_s: z.number().nullable(),
    pool: z.string().nullable(),
    rate_limit: z.string().nullable(),
    queue: z.string(),
    doc: z.string().nullable().describe("Markdown."),
  })
  .meta({ id: "GraphTask" });
export type GraphTask = z.infer<typeof GraphTask>;

export const Graph = z
  .object({
    tasks: z.array(GraphTask).describe("Upstream tasks come first."),
    groups: z.array(
      z.object({ id: z.string(), parent: z.string().nullable(), tooltip: z.string().nullable() }),
    ),
    lane_groups: z
      .array(z.object({ ...node, key: z.string().nullable(), max_active: Count }))
      .describe("One on a group shares the group's id. One on a task is `task[]`."),
  })
  .meta({ id: "Graph" });
export type Graph = z.infer<typeof Graph>;
