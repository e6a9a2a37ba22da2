import type { ReactNode } from "react";
import type { DagDetail } from "../../api/types";
import { Panel, Properties, valueProperties } from "../../components/properties";
import { Ago, Time } from "../../components/time";
import { formatCount } from "../../lib/format";

export function DagAside({ dag }: { dag: DagDetail }): ReactNode {
  return (
    <aside className="stack" aria-label="About the DAG">
      <Panel title="Next runs, in UTC">
        {dag.next_runs.length === 0 ? (
          <p className="muted">No run is scheduled.</p>
        ) : (
          <ul className="plain-list next-runs">
            {dag.next_runs.map(({ run_after }) => (
              <li key={run_after} className="row">
                <Time at={run_after} />
                <span className="muted push">
                  <Ago at={run_after} />
                </span>
              </li>
            ))}
          </ul>
        )}
        {dag.paused && dag.next_runs.length > 0 && (
          <p className="muted">None of these starts while it is paused.</p>
        )}
      </Panel>
      {dag.fleet && (
        <Panel title="Its row">
          <Properties items={valueProperties(dag.fleet.row)} />
        </Panel>
      )}
      <Panel title="Settings">
        <Properties
          items={[
            ["Id", dag.display_name && dag.dag_id],
            ["Time zone", dag.timezone],
            ["Catches up", dag.catchup ? "Yes" : "No"],
            ["Runs at once", formatCount(dag.max_active_runs)],
            ["Tasks at once", formatCount(dag.max_active_tasks)],
            ["Version", <code key="version">{dag.version.slice(0, 8)}</code>],
          ]}
        />
      </Panel>
    </aside>
  );
}
