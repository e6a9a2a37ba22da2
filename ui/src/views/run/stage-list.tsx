import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { useFolds } from "../../components/fold";
import { StateBadge, StateBar } from "../../components/state";
import { Duration, Time } from "../../components/time";
import { VirtualGrid } from "../../components/virtual-grid";
import { describeCounts, statesIn, totalOf } from "../graph/counts";
import { countsOf, type Stages, type TreeNode, visibleNodes } from "../graph/task-tree";
import { TreeLabel } from "../graph/tree-label";
import { type RunView, stageHref } from "./run-view";

/** From the first start of its tasks to their last end, which is null while any has yet to end. */
export function spanOf({ taskIds }: TreeNode, stages: Stages): { from: string | null; to: string | null } {
  const started = taskIds.flatMap((id) => stages.get(id) ?? []).filter(({ started_at }) => started_at);
  const ends = started.map(({ ended_at }) => ended_at);
  return {
    from: started.map(({ started_at }) => started_at).sort()[0] ?? null,
    to: ends.includes(null) ? null : (ends.sort().at(-1) ?? null),
  };
}

export function StageList({ run, tree, stages }: RunView): ReactNode {
  const folds = useFolds(true);
  const hasFailures = Boolean(run.counts.failed);
  const failures = useApi(
    "/runs/{run_id}/failures",
    { params: { run_id: run.run_id } },
    { enabled: hasFailures, every: 3000 },
  );
  return (
    <VirtualGrid
      label="Tasks"
      className="fill stage-list"
      rowHeight={34}
      items={visibleNodes(tree.roots, folds.isOpen)}
      header={
        <>
          <th scope="col">Task</th>
          <th scope="col">State</th>
          <th scope="col" className="number wide-only">
            Started
          </th>
          <th scope="col" className="number">
            Took
          </th>
          <th scope="col" className="wide-only spaced">
            Outcome
          </th>
        </>
      }
    >
      {(node) => {
        const counts = countsOf(node, stages);
        const isMany = totalOf(counts) > 1;
        const { from, to } = spanOf(node, stages);
        const error = counts.failed
          ? failures.data?.items.find(({ task_id }) => task_id === node.id)?.error
          : undefined;
        const outcome = isMany ? describeCounts(counts) : error;
        return (
          <>
            <TreeLabel node={node} folds={folds} href={node.task ? stageHref(run.run_id, node.task) : ""} />
            <td>
              {isMany ? <StateBar counts={counts} /> : <StateBadge state={statesIn(counts)[0] ?? "none"} />}
            </td>
            <td className="number wide-only muted">
              <Time at={from} />
            </td>
            <td className="number">
              <Duration from={from} to={to ?? run.ended_at} />
            </td>
            <td className="wide-only spaced">
              <span className="truncate muted" title={outcome}>
                {outcome}
              </span>
            </td>
          </>
        );
      }}
    </VirtualGrid>
  );
}
