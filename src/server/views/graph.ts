import { graphOf, tasksIn } from "../../core/graph.js";
import { type Arg, describeCallable, isArgLeaf } from "../../model/arg.js";
import type { Dag, GraphNode } from "../../model/dag.js";
import type * as api from "../contract/index.js";

export function graphJson(dag: Dag): api.Graph {
  return {
    tasks: tasksIn(graphOf(dag).root).map(({ task }) => ({
      ...nodeJson(task),
      group: task.group ?? null,
      operator: task.operator,
      callable: task.callable ? describeCallable(task.callable) : null,
      mapped: task.expansion !== undefined,
      owner: task.owner,
      retries: task.retries ?? 0,
      retry_delay_s: task.retryDelaySeconds,
      timeout_s: task.timeoutSeconds ?? null,
      pool: task.pool ?? null,
      rate_limit: task.rateLimit ?? null,
      queue: task.queue,
      doc: docText(task.doc),
    })),
    groups: dag.groups.map(({ id, parent, tooltip }) => ({
      id,
      parent: parent ?? null,
      tooltip: tooltip ?? null,
    })),
    lane_groups: dag.laneGroups.map((lanes) => ({
      ...nodeJson(lanes),
      key: lanes.key ?? null,
      max_active: lanes.maxActive,
    })),
  };
}

/** As written: a `$VAR` in it is not filled in. */
export function docText(doc: Arg | undefined): string | null {
  if (doc !== undefined && isArgLeaf(doc) && doc.$ === "template") return doc.source;
  return typeof doc === "string" ? doc : null;
}

function nodeJson({ id, inLanes, upstream, triggerRule }: GraphNode) {
  return { id, lane_group: inLanes ?? null, upstream: [...upstream], trigger_rule: triggerRule };
}
