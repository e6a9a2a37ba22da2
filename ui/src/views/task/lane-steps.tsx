import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { Graph, StateCounts, TaskDetail } from "../../api/types";
import { StateMark } from "../../components/state";
import { paths } from "../../lib/paths";
import { describeCounts, statesIn } from "../graph/counts";
import { ownerOf, shortName } from "../graph/task-tree";

/** The stages of an instance's own lane, to step between. */
export function LaneSteps(props: { task: TaskDetail; graph: Graph; groupId: string | null }): ReactNode {
  const { task, graph, groupId } = props;
  const { run_id, lane } = task;
  const stages = graph.tasks.filter(({ lane_group }) => lane_group === groupId);
  const enabled = lane !== null && stages.length > 1;
  const query = { task_id: [ownerOf(groupId ?? "")], lane: lane ?? 0, limit: 2000 };
  const { data } = useApi("/runs/{run_id}/tasks", { params: { run_id }, query }, { enabled, every: 500 });
  if (!enabled) return null;
  return (
    <nav className="lane-steps" aria-label="Stages of this lane">
      {stages.map(({ id, mapped }) => {
        const counts: StateCounts = {};
        for (const { task_id, state } of data?.items ?? [])
          if (task_id === id) counts[state] = (counts[state] ?? 0) + 1;
        const href = mapped
          ? paths.run(run_id, { tab: "tasks", task: id, lane })
          : paths.task(run_id, id, lane);
        return (
          <Link key={id} href={href} aria-current={id === task.task_id ? "page" : undefined}>
            <StateMark state={statesIn(counts)[0] ?? "none"} label={describeCounts(counts)} />
            {shortName(id, groupId)}
          </Link>
        );
      })}
    </nav>
  );
}
