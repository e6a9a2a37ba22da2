import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { LaneState } from "../../api/types";
import { FilterChip, NoMatch } from "../../components/filters";
import { Pager, useCursor } from "../../components/pager";
import { Empty, Loaded } from "../../components/status";
import { formatCount, plural } from "../../lib/format";
import { useDebounced } from "../../lib/hooks";
import { paths } from "../../lib/paths";
import { STATE_LABELS } from "../../lib/states";
import { setFilters, useUrlParams } from "../../lib/url-state";
import { stateNamed, totalOf } from "../graph/counts";
import { type LaneGroup, ownerOf, shortName } from "../graph/task-tree";
import { CountFilters, KeySearch } from "./filters";
import { LaneMatrix } from "./lane-matrix";
import type { RunView } from "./run-view";

const PAGE = 10_000;
const FILTERS = ["q", "state", "stage", "cell", "parent", "in"];
const LANE_STATES: readonly LaneState[] = ["pending", "success", "failed", "skipped", "removed"];

export function LanesTab(view: RunView): ReactNode {
  const { run, graph } = view;
  const wanted = useUrlParams().get("group");
  const group = (graph.lane_groups.find(({ id }) => id === wanted) ?? graph.lane_groups[0]) as LaneGroup;
  return (
    <>
      {graph.lane_groups.length > 1 && (
        <nav className="segments" aria-label="Lane groups">
          {run.lane_groups.map(({ id, counts }) => (
            <Link
              key={id}
              href={paths.run(run.run_id, { group: id })}
              aria-current={id === group.id || undefined}
            >
              {ownerOf(id)} <span className="muted">{formatCount(totalOf(counts))}</span>
              {counts.failed ? (
                <span className="mark" data-state="failed" role="img" aria-label="Some failed" />
              ) : null}
            </Link>
          ))}
        </nav>
      )}
      <GroupLanes key={group.id} view={view} group={group} />
    </>
  );
}

function GroupLanes({ view, group }: { view: RunView; group: LaneGroup }): ReactNode {
  const { run } = view;
  const url = useUrlParams();
  const state = LANE_STATES.find((each) => each === url.get("state"));
  const cell = stateNamed(url.get("cell"));
  const stage = url.get("stage") ?? undefined;
  const parent = url.has("parent") ? Number(url.get("parent")) : undefined;
  const q = useDebounced(url.get("q") ?? undefined);
  const matrix = useApi(
    "/runs/{run_id}/lanes/{group_id}",
    {
      params: { run_id: run.run_id, group_id: group.id },
      query: {
        q,
        state: state && [state],
        stage,
        cell: cell && [cell],
        parent,
        cursor: useCursor(),
        limit: PAGE,
      },
    },
    { keepPrevious: true },
  );
  const counts = run.lane_groups.find(({ id }) => id === group.id)?.counts ?? {};
  const isWatching = cell === "running" && stage === undefined;
  const total = totalOf(counts);
  const shown = matrix.data?.items.length ?? total;
  const empty =
    total > 0 ? (
      <NoMatch what="lanes" names={FILTERS} />
    ) : run.ended_at === null ? (
      <Empty title="No lanes yet">
        They appear once the rows are known
        {group.upstream.length > 0 && `, after ${group.upstream.join(", ")}`}.
      </Empty>
    ) : (
      <Empty
        title="This group made no lanes"
        action={
          <Link className="button" href={paths.run(run.run_id, { tab: "tasks" })}>
            See the tasks
          </Link>
        }
      >
        It had no rows, or the run did not get as far.
      </Empty>
    );
  return (
    <>
      <div className="row">
        <KeySearch label="Find a lane by key" />
        <CountFilters counts={counts} />
        {(isWatching || run.state === "running") && (
          <button
            type="button"
            className="chip"
            data-state="running"
            aria-pressed={isWatching}
            onClick={() =>
              setFilters({ state: undefined, stage: undefined, cell: isWatching ? undefined : "running" })
            }
          >
            <span className="mark" data-state="running" />
            running now
          </button>
        )}
        {cell && !isWatching && (
          <FilterChip names={["stage", "cell"]}>
            {STATE_LABELS[cell]} at {stage ? shortName(stage, group.id) : "any stage"}
          </FilterChip>
        )}
        {parent !== undefined && (
          <FilterChip names={["parent", "in"]}>In {url.get("in") ?? `lane ${parent}`}</FilterChip>
        )}
        <span className="muted push wide-only">
          {shown < total && `${formatCount(shown)} of `}
          {plural(total, "lane")}, {formatCount(group.max_active)} at a time
        </span>
        <Pager
          next={matrix.data?.next_cursor}
          firstLabel="First page"
          nextLabel={`Next ${formatCount(PAGE)}`}
        />
      </div>
      <Loaded query={matrix}>
        {(matrix) => <LaneMatrix view={view} group={group} matrix={matrix} empty={empty} />}
      </Loaded>
    </>
  );
}
