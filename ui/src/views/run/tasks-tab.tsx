import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { TaskInstance } from "../../api/types";
import { FilterChip, NoMatch } from "../../components/filters";
import { stop } from "../../components/grid-keys";
import { Pager, useCursor } from "../../components/pager";
import { StateBadge } from "../../components/state";
import { Loaded } from "../../components/status";
import { Duration, Time } from "../../components/time";
import { VirtualGrid } from "../../components/virtual-grid";
import { formatCount } from "../../lib/format";
import { useDebounced } from "../../lib/hooks";
import { paths } from "../../lib/paths";
import { useUrlParams } from "../../lib/url-state";
import { stateNamed } from "../graph/counts";
import { countsOf, hasInstances } from "../graph/task-tree";
import { CountFilters, KeySearch } from "./filters";
import { instanceLabel, type RunView } from "./run-view";
import { StageList } from "./stage-list";

const PAGE = 2000;
const FILTERS = ["q", "state", "task", "lane", "in"];

/** One line for each task until a filter is set, and then one for each instance. */
export function TasksTab(view: RunView): ReactNode {
  const { run, graph, tree, stages } = view;
  const url = useUrlParams();
  const node = tree.byId.get(url.get("task") ?? "");
  return (
    <>
      <div className="row">
        {graph.tasks.some(hasInstances) && <KeySearch label="Find an instance by key" />}
        {url.has("task") && <FilterChip names={["task", "lane", "in"]}>{url.get("task")}</FilterChip>}
        {url.has("lane") ? (
          <FilterChip names={["lane", "in"]}>In {url.get("in") ?? `lane ${url.get("lane")}`}</FilterChip>
        ) : (
          <CountFilters counts={node ? countsOf(node, stages) : run.counts} />
        )}
      </div>
      {FILTERS.some((name) => url.has(name)) ? <Instances runId={run.run_id} /> : <StageList {...view} />}
    </>
  );
}

function Instances({ runId }: { runId: string }): ReactNode {
  const url = useUrlParams();
  const state = stateNamed(url.get("state"));
  const query = {
    q: useDebounced(url.get("q") ?? undefined),
    state: state && [state],
    task_id: url.has("task") ? url.getAll("task") : undefined,
    lane: url.has("lane") ? Number(url.get("lane")) : undefined,
    cursor: useCursor(),
    limit: PAGE,
  };
  const page = useApi("/runs/{run_id}/tasks", { params: { run_id: runId }, query }, { keepPrevious: true });
  return (
    <Loaded query={page}>
      {({ items, next_cursor }) => (
        <>
          <VirtualGrid
            label="Task instances"
            className="fill instance-list"
            rowHeight={34}
            items={items}
            empty={<NoMatch what="instances" names={FILTERS} />}
            header={
              <>
                <th scope="col">Task</th>
                <th scope="col">State</th>
                <th scope="col" className="number wide-only">
                  Tries
                </th>
                <th scope="col" className="number wide-only">
                  Started
                </th>
                <th scope="col" className="number">
                  Took
                </th>
                <th scope="col" className="wide-only spaced">
                  Error
                </th>
              </>
            }
          >
            {(instance) => <InstanceRow runId={runId} instance={instance} />}
          </VirtualGrid>
          <Pager next={next_cursor} firstLabel="First page" nextLabel={`Next ${formatCount(PAGE)}`} />
        </>
      )}
    </Loaded>
  );
}

function InstanceRow({ runId, instance }: { runId: string; instance: TaskInstance }): ReactNode {
  const { task_id, map_index, key, state, tries, started_at, ended_at, error } = instance;
  return (
    <>
      <th scope="row">
        <Link className="instance-name" href={paths.task(runId, task_id, map_index)} {...stop(0)}>
          <span className="truncate">{task_id}</span>{" "}
          <b className="truncate">{instanceLabel(key, map_index)}</b>
        </Link>
      </th>
      <td>
        <StateBadge state={state} />
      </td>
      <td className="number wide-only">{tries}</td>
      <td className="number wide-only muted">
        <Time at={started_at} />
      </td>
      <td className="number">
        <Duration from={ended_at || state === "running" ? started_at : null} to={ended_at} />
      </td>
      <td className="wide-only spaced">
        <span className="truncate muted" title={error ?? undefined}>
          {error}
        </span>
      </td>
    </>
  );
}
