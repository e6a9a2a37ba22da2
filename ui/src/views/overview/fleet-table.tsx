import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Fleet } from "../../api/types";
import { StateBadge, StateBar } from "../../components/state";
import { type Column, Table } from "../../components/table";
import { formatCount } from "../../lib/format";
import { paths } from "../../lib/paths";

function Summary({ fleet: { id, health, paused, dags } }: { fleet: Fleet }): ReactNode {
  const counts = { failed: health.failed, running: health.running, queued: health.queued, paused };
  const states = (["failed", "running", "queued", "paused"] as const).filter((state) => counts[state] > 0);
  if (dags === 0) return <StateBadge state="none">No DAGs yet</StateBadge>;
  if (states.length === 0)
    return health.success === dags ? (
      <StateBadge state="success">All well</StateBadge>
    ) : (
      <StateBadge state="none">{formatCount(health.none)} not run</StateBadge>
    );
  return (
    <span className="row fleet-summary">
      {states.map((state) => (
        <Link key={state} href={paths.fleet(id, { state })}>
          <StateBadge state={state}>
            {formatCount(counts[state])} {state}
          </StateBadge>
        </Link>
      ))}
    </span>
  );
}

const COLUMNS: Column<Fleet>[] = [
  {
    header: "Fleet",
    width: "24%",
    cell: ({ id, name }) => (
      <Link className="strong fleet-name" href={paths.fleet(id)}>
        <Layers className="muted wide-only" aria-hidden /> {name}
      </Link>
    ),
  },
  { header: "DAGs", className: "number", width: 64, cell: ({ dags }) => formatCount(dags) },
  {
    header: "Health",
    className: "wide-only",
    width: "30%",
    cell: ({ health }) => <StateBar counts={health} />,
  },
  { header: "Latest runs", cell: (fleet) => <Summary fleet={fleet} /> },
  {
    header: "Schedule",
    className: "wide-only muted",
    cell: ({ schedule, dags }) => schedule ?? (dags > 0 && "By row"),
  },
];

export function FleetTable({ fleets }: { fleets: readonly Fleet[] }): ReactNode {
  return <Table label="Fleets" columns={COLUMNS} items={fleets} keyOf={({ id }) => id} />;
}
