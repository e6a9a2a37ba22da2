import { CircleCheck, FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { Config, Overview } from "../../api/types";
import { Page, Section } from "../../components/page";
import { Empty, Loaded } from "../../components/status";
import { formatCount, plural } from "../../lib/format";
import { paths } from "../../lib/paths";
import { STATE_LABELS } from "../../lib/states";
import { DagTable } from "../lists/dag-table";
import { Attention } from "./attention";
import { FleetTable } from "./fleet-table";
import "./overview.css";

const LONE_DAGS_SHOWN = 50;
const TOTALS = ["failed", "running", "queued", "success"] as const;

export function OverviewPage(): ReactNode {
  const overview = useApi("/overview", {}, { every: 2000 });
  const config = useApi("/config", {}, { every: 2000 });
  const { data } = overview;
  const facts = data && (
    <span>
      {plural(
        data.fleets.reduce((sum, { dags }) => sum + dags, data.lone_dags),
        "DAG",
      )}{" "}
      · {plural(data.fleets.length, "fleet")}
    </span>
  );
  return (
    <Page title="Overview" facts={facts} actions={data && <Totals health={data.health} />}>
      <Loaded query={overview}>
        {(loaded) => (
          <Loaded query={config}>{(faults) => <Sections overview={loaded} config={faults} />}</Loaded>
        )}
      </Loaded>
    </Page>
  );
}

function Totals({ health }: Pick<Overview, "health">): ReactNode {
  return TOTALS.filter((state) => health[state] > 0).map((state) => (
    <Link key={state} className="chip" href={paths.dags({ state })} title="DAGs by their latest run">
      <span className="mark" data-state={state} />
      <b>{formatCount(health[state])}</b> {STATE_LABELS[state].toLowerCase()}
    </Link>
  ));
}

function Sections({ overview, config }: { overview: Overview; config: Config }): ReactNode {
  const { fleets, dags, lone_dags, failures } = overview;
  const isCalm = failures.length + config.errors + config.held.length === 0;
  if (isCalm && fleets.length + lone_dags === 0) {
    return (
      <div className="card">
        <Empty icon={FolderOpen} title="No DAGs yet">
          Save a YAML file in the DAG folder, and it shows here in a second. <code>dagfleet init</code> writes
          one to start from.
        </Empty>
      </div>
    );
  }
  const configLink = (
    <Link className="push muted small" href="/config">
      Config{config.warnings > 0 && `: ${plural(config.warnings, "warning")}`}
    </Link>
  );
  return (
    <>
      <Section title="Needs attention" aside={configLink}>
        {isCalm ? (
          <p className="card all-clear">
            <CircleCheck aria-hidden /> Nothing has failed in the last day, and the config is sound.
          </p>
        ) : (
          <Attention overview={overview} config={config} />
        )}
      </Section>
      {fleets.length > 0 && (
        <Section title="Fleets">
          <FleetTable fleets={fleets} />
        </Section>
      )}
      {dags.length > 0 && (
        <Section title={fleets.length > 0 ? "Other DAGs" : "DAGs"}>
          <DagTable dags={dags.slice(0, LONE_DAGS_SHOWN)} />
          {lone_dags > LONE_DAGS_SHOWN && (
            <p>
              <Link href={paths.dags({ in_fleet: "false" })}>See all {formatCount(lone_dags)}</Link>
            </p>
          )}
        </Section>
      )}
    </>
  );
}
