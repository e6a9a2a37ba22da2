import { CalendarClock, FileText, Plus } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import { useCan } from "../../api/session";
import type { Fleet, FleetRows } from "../../api/types";
import { Button } from "../../components/button";
import { SearchInput } from "../../components/field";
import { FilterSelect } from "../../components/filter-select";
import { NoMatch } from "../../components/filters";
import { Page } from "../../components/page";
import { StateFilter } from "../../components/state";
import { Empty, Loaded } from "../../components/status";
import { formatCount, plural } from "../../lib/format";
import { paths } from "../../lib/paths";
import { setUrlParams, useUrlParams, useUrlState } from "../../lib/url-state";
import { BulkBar } from "./bulk-bar";
import { FleetIssues } from "./fleet-issues";
import { HeatMap } from "./heat-map";
import { LeftOutDialog } from "./left-out-dialog";
import { RowDialog } from "./row-dialog";
import { COLUMN_PREFIX, isIn, shapesOf, useFleetRows, useFoundRows, useSameCells } from "./rows";
import { useSelection } from "./selection";
import "./fleet.css";

const STATES = ["failed", "running", "queued", "success", "none", "paused"] as const;

const NO_DAGS = (
  <div className="card">
    <Empty title="No DAGs yet">Each row of the fleet's table makes one.</Empty>
  </div>
);

export function FleetPage({ fleetId }: { fleetId: string }): ReactNode {
  const fleet = useApi("/fleets/{fleet_id}", { params: { fleet_id: fleetId } }, { every: 10_000 }).data;
  const rows = useFleetRows(fleetId, fleet?.dags);
  const params = useUrlParams();
  const mayEdit = useCan("row_editor");
  const editing = params.get("edit") ?? undefined;
  return (
    <Page
      fill
      title={fleet?.name ?? "Fleet"}
      crumbs={[{ label: "Overview", href: "/" }]}
      facts={fleet && <Facts fleet={fleet} size={rows.data?.total ?? fleet.dags} />}
      actions={
        fleet && (
          <>
            <Button variant="quiet" onClick={() => setUrlParams({ rows: "left-out" })}>
              Rows with no DAG
            </Button>
            <Link className="button" href={paths.runs({ fleet: fleetId })}>
              Runs
            </Link>
            <Button
              variant="primary"
              icon={Plus}
              needs="row_editor"
              onClick={() => setUrlParams({ add: "row" })}
            >
              Add a row
            </Button>
          </>
        )
      }
    >
      {fleet && rows.data && <FleetIssues fleet={fleet} rows={rows.data.items} />}
      <Loaded query={rows}>{(all) => (all.total === 0 ? NO_DAGS : <Rows all={all} />)}</Loaded>
      {params.get("rows") === "left-out" && <LeftOutDialog fleetId={fleetId} />}
      {mayEdit && (editing !== undefined || params.has("add")) && (
        <RowDialog
          key={editing}
          fleetId={fleetId}
          rowKey={editing}
          onClose={() => setUrlParams({ add: undefined, edit: undefined })}
        />
      )}
    </Page>
  );
}

function Facts({ fleet, size }: { fleet: Fleet; size: number }): ReactNode {
  return (
    <>
      <span>{plural(size, "DAG")}</span>
      {fleet.dags > 0 && (
        <span>
          <CalendarClock aria-hidden /> {fleet.schedule ?? "Scheduled by row"}
        </span>
      )}
      <span>
        <FileText aria-hidden /> {fleet.file}
      </span>
    </>
  );
}

function Rows({ all }: { all: FleetRows }): ReactNode {
  const [text, setText] = useUrlState("q");
  const [state, setState] = useUrlState("state");
  const params = useDeferredValue(useUrlParams());
  const sort = params.get("sort") ?? "key";
  const sameCells = useSameCells(all);
  const shapes = useMemo(() => shapesOf(sameCells), [sameCells]);
  const found = useFoundRows(all, sameCells, params);
  const rows = useMemo(() => (state ? found.filter((row) => isIn(state, row)) : found), [found, state]);
  const counts = useMemo(
    () => STATES.map((each) => ({ each, count: found.filter((row) => isIn(each, row)).length })),
    [found],
  );
  const selection = useSelection(rows);
  return (
    <>
      <div className="row">
        <SearchInput label="Filter the rows" value={text} onChange={setText} />
        {shapes.map(
          ({ name, values }) =>
            values && (
              <FilterSelect
                key={name}
                name={COLUMN_PREFIX + name}
                label={name}
                choices={values.map((value) => [value, value])}
              />
            ),
        )}
        <div className="row fleet-states">
          {counts
            .filter(({ each, count }) => count > 0 || each === state)
            .map(({ each, count }) => (
              <StateFilter
                key={each}
                state={each}
                count={count}
                pressed={each === state}
                onClick={() => setState(each === state ? "" : each)}
              />
            ))}
        </div>
      </div>
      <div className="card fill fleet-card">
        {rows.length === 0 ? (
          <div className="fleet-empty">
            <NoMatch what="rows" />
          </div>
        ) : (
          <HeatMap rows={rows} shapes={shapes} sort={sort} selection={selection} />
        )}
        <BulkBar selection={selection}>
          {rows.length < all.total && `${formatCount(rows.length)} of `}
          {plural(all.total, "row")}
        </BulkBar>
      </div>
    </>
  );
}
