import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Run } from "../../api/types";
import { StateBadge } from "../../components/state";
import { type Column, Table } from "../../components/table";
import { Ago, Duration, Time } from "../../components/time";
import { paths } from "../../lib/paths";
import { RUN_TYPES } from "../run/run-view";

const COLUMNS: Column<Run>[] = [
  {
    header: "Run of",
    cell: (run) => (
      <Link className="strong" href={paths.run(run.run_id)}>
        <Time at={run.logical_date} />
      </Link>
    ),
  },
  { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
  { header: "Type", className: "wide-only muted", cell: ({ type }) => RUN_TYPES[type] },
  { header: "Started", className: "wide-only muted", cell: (run) => <Ago at={run.started_at} /> },
  {
    header: "Took",
    className: "number",
    cell: (run) => <Duration from={run.started_at} to={run.ended_at} />,
  },
];

export function RecentRuns({ runs }: { runs: readonly Run[] }): ReactNode {
  return (
    <Table label="The latest of these runs" columns={COLUMNS} items={runs} keyOf={({ run_id }) => run_id} />
  );
}
