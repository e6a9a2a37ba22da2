import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Dag } from "../../api/types";
import { RunStrip, StateBadge, StateMark } from "../../components/state";
import { type Column, Table } from "../../components/table";
import { Ago } from "../../components/time";
import { paths } from "../../lib/paths";
import { STATE_LABELS } from "../../lib/states";
import "./lists.css";

function Name({ dag: { dag_id, display_name, tags, fleet, paused, retired_at } }: { dag: Dag }): ReactNode {
  return (
    <span className="row list-name">
      <Link className="strong" href={paths.dag(dag_id)}>
        {display_name ?? dag_id}
      </Link>
      {retired_at ? (
        <StateBadge state="removed">Retired</StateBadge>
      ) : (
        paused && <StateBadge state="paused" />
      )}
      {fleet && !retired_at && (
        <Link className="muted small wide-only" href={paths.fleet(fleet.id)}>
          {fleet.name}
        </Link>
      )}
      {tags.map((tag) => (
        <Link key={tag} className="tag wide-only" href={paths.dags({ tag })}>
          {tag}
        </Link>
      ))}
    </span>
  );
}

function LastRun({ dag: { last_run: run } }: { dag: Dag }): ReactNode {
  if (!run) return <span className="muted">Not run</span>;
  return (
    <Link className="last-run" href={paths.run(run.run_id)}>
      <StateMark state={run.state} />
      {run.ended_at ? <Ago at={run.ended_at} /> : <span aria-hidden>{STATE_LABELS[run.state]}</span>}
    </Link>
  );
}

const COLUMNS: Column<Dag>[] = [
  { header: "DAG", cell: (dag) => <Name dag={dag} /> },
  {
    header: "Recent runs",
    className: "wide-only",
    width: 210,
    cell: (dag) => <RunStrip letters={dag.recent_runs} />,
  },
  { header: "Latest run", width: 140, cell: (dag) => <LastRun dag={dag} /> },
  {
    header: "Next run",
    className: "wide-only muted",
    width: 110,
    cell: (dag) => <Ago at={dag.next_run_at} />,
  },
  { header: "Schedule", className: "wide-only muted", width: "22%", cell: (dag) => dag.schedule },
];

export function DagTable({ dags }: { dags: readonly Dag[] }): ReactNode {
  return <Table label="DAGs" columns={COLUMNS} items={dags} keyOf={({ dag_id }) => dag_id} />;
}
