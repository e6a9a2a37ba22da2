import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { Run } from "../../api/types";
import { FilterSelect } from "../../components/filter-select";
import { NoMatch, ParamChip } from "../../components/filters";
import { Page } from "../../components/page";
import { Pager } from "../../components/pager";
import { StateBadge } from "../../components/state";
import { Empty, Loaded } from "../../components/status";
import { type Column, Table } from "../../components/table";
import { Ago, Duration, Time } from "../../components/time";
import { paths } from "../../lib/paths";
import { chosen, useUrlParams } from "../../lib/url-state";

const STATES = ["failed", "running", "queued", "success"] as const;
const TYPES = ["scheduled", "manual", "backfill", "asset_triggered"] as const;

const spaced = (name: string): string => name.replace("_", " ");

const COLUMNS: Column<Run>[] = [
  { header: "State", width: 120, cell: ({ state }) => <StateBadge state={state} /> },
  {
    header: "Run",
    cell: ({ run_id, dag_id }) => (
      <Link className="row list-name" href={paths.run(run_id)}>
        <span className="strong">{dag_id}</span> <span className="mono muted wide-only">{run_id}</span>
      </Link>
    ),
  },
  { header: "Logical date (UTC)", className: "wide-only", cell: (run) => <Time at={run.logical_date} /> },
  { header: "Type", className: "wide-only muted", cell: ({ type }) => spaced(type) },
  { header: "Started", className: "muted", cell: (run) => <Ago at={run.started_at} /> },
  {
    header: "Duration",
    className: "number wide-only",
    cell: (run) => <Duration from={run.started_at} to={run.ended_at} />,
  },
];

export function RunsPage(): ReactNode {
  const params = useUrlParams();
  const query = {
    state: chosen(params, "state", STATES),
    type: chosen(params, "type", TYPES),
    dag_id: params.getAll("dag_id"),
    fleet: params.get("fleet") ?? undefined,
    cursor: params.get("cursor") ?? undefined,
  };
  const runs = useApi("/runs", { query }, { keepPrevious: true, every: 2000 });
  const fleets = useApi("/fleets", {}, { every: 60_000 }).data?.items ?? [];
  return (
    <Page title="Runs" facts={<span>Newest first</span>}>
      <div className="row">
        <FilterSelect name="state" label="State" choices={STATES.map((state) => [state, state])} />
        <FilterSelect name="type" label="Type" choices={TYPES.map((type) => [type, spaced(type)])} />
        <FilterSelect name="fleet" label="Fleet" choices={fleets.map(({ id, name }) => [id, name])} />
        <ParamChip name="dag_id" label="DAG" />
      </div>
      <Loaded query={runs}>
        {({ items, next_cursor }) =>
          items.length === 0 ? (
            <div className="card">
              {params.size > 0 ? (
                <NoMatch what="runs" />
              ) : (
                <Empty title="No runs yet">Trigger a DAG, or resume it so that its schedule fires.</Empty>
              )}
            </div>
          ) : (
            <>
              <Table label="Runs" columns={COLUMNS} items={items} keyOf={({ run_id }) => run_id} />
              <Pager next={next_cursor} firstLabel="Newest" nextLabel="Older" />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
