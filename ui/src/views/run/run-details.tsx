import type { ReactNode } from "react";
import { Link } from "wouter";
import { printExact } from "../../api/client";
import type { RunDetail } from "../../api/types";
import { Panel, Properties, valueProperties } from "../../components/properties";
import { formatTime } from "../../lib/format";
import { paths } from "../../lib/paths";
import { RUN_TYPES } from "./run-view";

const inUtc = (time: string | null): string | null => time && `${formatTime(time)} UTC`;

export function RunDetails({ run }: { run: RunDetail }): ReactNode {
  const version = (
    <Link className="link mono" href={paths.dag(run.dag_id, { tab: "versions", to: run.version })}>
      {run.version.slice(0, 8)}
    </Link>
  );
  return (
    <div className="panels">
      <Panel title="Run">
        <Properties
          items={[
            ["Id", <code key="id">{run.run_id}</code>],
            ["Type", RUN_TYPES[run.type]],
            ["Version", version],
            ["Logical date", inUtc(run.logical_date)],
            ["Data from", inUtc(run.data_interval_start)],
            ["Data to", inUtc(run.data_interval_end)],
            ["Due", inUtc(run.run_after)],
            ["Created", inUtc(run.created_at)],
            ["Started", inUtc(run.started_at)],
            ["Ended", inUtc(run.ended_at)],
          ]}
        />
      </Panel>
      <Panel title="Conf">
        {["{}", "null"].includes(printExact(run.conf)) ? (
          <p className="muted">This run has no conf, so each param has its default.</p>
        ) : (
          <Properties items={valueProperties(run.conf)} />
        )}
      </Panel>
    </div>
  );
}
