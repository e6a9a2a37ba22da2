import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { DagDetail, GridRun } from "../../api/types";
import { useFolds } from "../../components/fold";
import { stop } from "../../components/grid-keys";
import { Pager, useCursor } from "../../components/pager";
import { Empty, Loaded } from "../../components/status";
import { VirtualGrid } from "../../components/virtual-grid";
import { formatDuration, formatTime } from "../../lib/format";
import { paths } from "../../lib/paths";
import { describeCounts, statesIn } from "../graph/counts";
import { countsOf, stagesById, type TaskTree, visibleNodes } from "../graph/task-tree";
import { TreeLabel } from "../graph/tree-label";
import { stageHref } from "../run/run-view";
import { describeRun, median, runDuration, taskDuration } from "./durations";
import { RecentRuns } from "./recent-runs";

const COLUMN = 22;
const TYPICAL = 76;
/** Room for a scroll bar and the borders. */
const SLACK = 20;
const LABEL_EVERY = 5;
const DAY = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

/** The grid then takes only the room that it needs, and the latest runs are listed under it. */
const isShort = ({ byId }: TaskTree): boolean => byId.size <= 14;

/** Tasks by as many runs as there is room for, with the latest on the right. */
export function RunGrid({ dag, tree }: { dag: DagDetail; tree: TaskTree }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const longest = [...tree.byId.values()].reduce(
    (most, { label, depth }) => Math.max(most, label.length * 7.5 + depth * 15),
    60,
  );
  const labelWidth = Math.min(longest + 56, 300, width * 0.36);
  const limit = Math.max(5, Math.min(100, Math.floor((width - labelWidth - TYPICAL - SLACK) / COLUMN)));
  const page = useApi(
    "/dags/{dag_id}/grid",
    { params: { dag_id: dag.dag_id }, query: { limit, cursor: useCursor() } },
    { enabled: width > 0, keepPrevious: true },
  );
  return (
    <div ref={frame} className="stack">
      <Loaded query={page}>
        {({ items, next_cursor }) =>
          items.length === 0 ? (
            <div className="card">
              <Empty title="No runs yet">
                {dag.paused
                  ? "It is paused, so it runs only when it is triggered."
                  : "Each run gets a column here, with a cell for each task."}
              </Empty>
            </div>
          ) : (
            <>
              <Grid dagId={dag.dag_id} tree={tree} runs={items.toReversed()} labelWidth={labelWidth} />
              <div className="row">
                <Pager next={next_cursor} firstLabel="Latest runs" nextLabel="Older runs" />
                <Link className="link push" href={paths.runs({ dag_id: dag.dag_id })}>
                  All runs as a list
                </Link>
              </div>
              {isShort(tree) && <RecentRuns runs={items.slice(0, 5)} />}
            </>
          )
        }
      </Loaded>
    </div>
  );
}

function Grid(props: { dagId: string; tree: TaskTree; runs: GridRun[]; labelWidth: number }): ReactNode {
  const { dagId, tree, runs, labelWidth } = props;
  const folds = useFolds(true);
  const longest = Math.max(1, ...runs.map((run) => runDuration(run) ?? 0));
  const columns = runs.map((run) => ({ run, stages: stagesById(run.stages) }));
  const isOneDay = new Set(runs.map(({ logical_date }) => logical_date.slice(0, 10))).size === 1;
  const dateOf = ({ logical_date }: GridRun): string =>
    isOneDay ? formatTime(logical_date).slice(11, 16) : DAY.format(new Date(logical_date));
  return (
    <VirtualGrid
      label="Tasks by runs"
      className={isShort(tree) ? "run-grid" : "fill run-grid"}
      columns={`${labelWidth}px repeat(${runs.length}, ${COLUMN}px) minmax(${TYPICAL}px, 1fr)`}
      rowHeight={24}
      items={visibleNodes(tree.roots, folds.isOpen)}
      header={
        <>
          <th scope="col" className="run-grid-corner">
            <span className="run-grid-scale">{longest > 1 && formatDuration(longest)}</span>
            Run
          </th>
          {runs.map((run, at) => (
            <th key={run.run_id} scope="col">
              {(runs.length - 1 - at) % LABEL_EVERY === 0 && (at > 0 || runs.length === 1) && (
                <span className="run-grid-date">{dateOf(run)}</span>
              )}
              <Link
                className="run-head"
                href={paths.run(run.run_id)}
                aria-label={describeRun(run)}
                title={describeRun(run)}
                {...stop(at + 1)}
              >
                <span
                  className="duration-bar"
                  data-state={run.state}
                  style={{ height: (52 * (runDuration(run) ?? 0)) / longest }}
                />
                <span className="mark" data-state={run.state} />
              </Link>
            </th>
          ))}
          <th scope="col" className="number">
            Median
          </th>
        </>
      }
    >
      {(node) => {
        const typical = median(columns.map(({ stages }) => taskDuration(stages.get(node.id))));
        return (
          <>
            <TreeLabel node={node} folds={folds} href={paths.dag(dagId, { tab: "graph", task: node.id })} />
            {columns.map(({ run, stages }, at) => {
              const counts = countsOf(node, stages);
              const [state] = statesIn(counts);
              const label = `${node.id}, ${formatTime(run.logical_date)}: ${describeCounts(counts)}`;
              const href = node.task
                ? stageHref(run.run_id, node.task)
                : paths.run(run.run_id, node.lanes ? { group: node.id } : { tab: "tasks", task: node.id });
              return (
                <td key={run.run_id}>
                  {state ? (
                    <Link
                      className="cell"
                      data-state={state}
                      href={href}
                      aria-label={label}
                      title={label}
                      {...stop(at + 1)}
                    />
                  ) : (
                    <span className="cell" data-state="none" role="img" aria-label={label} title={label} />
                  )}
                </td>
              );
            })}
            <td className="number muted small">{typical !== null && formatDuration(typical)}</td>
          </>
        );
      }}
    </VirtualGrid>
  );
}
