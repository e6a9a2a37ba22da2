import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Config, Overview, RecentFailure } from "../../api/types";
import { Button } from "../../components/button";
import { StateMark } from "../../components/state";
import { Ago } from "../../components/time";
import { formatCount, plural } from "../../lib/format";
import { paths } from "../../lib/paths";
import { DiagnosticItem, keyOfDiagnostic } from "../config/diagnostic";
import { HeldItem } from "../config/held-change";
import { Issue } from "../config/issue";

const ERRORS_SHOWN = 3;
const FAILURES_SHOWN = 4;

export function Attention({ overview, config }: { overview: Overview; config: Config }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  // By size, which holds still while more of the same come in.
  const failures = overview.failures.toSorted((a, b) => b.count - a.count || a.error.localeCompare(b.error));
  const errors = config.diagnostics.filter(({ severity }) => severity === "error").slice(0, ERRORS_SHOWN);
  const nameOf = (id: string | null): string | undefined =>
    overview.fleets.find((fleet) => fleet.id === id)?.name;
  return (
    <ul className="card plain-list issues">
      {config.held.map((change) => (
        <HeldItem key={change.id} change={change} name={nameOf(change.fleet_id)} />
      ))}
      {errors.map((error) => (
        <DiagnosticItem key={keyOfDiagnostic(error)} diagnostic={error} isFolded />
      ))}
      {config.errors > ERRORS_SHOWN && (
        <li className="issues-more">
          <Link className="link" href="/config">
            {plural(config.errors - ERRORS_SHOWN, "more error")} in the config
          </Link>
        </li>
      )}
      {failures.slice(0, showsAll ? undefined : FAILURES_SHOWN).map((failure) => (
        <FailureItem
          key={[failure.fleet ?? failure.examples[0]?.dag_id, failure.task_id, failure.error].join("\n")}
          failure={failure}
          fleetName={nameOf(failure.fleet)}
        />
      ))}
      {failures.length > FAILURES_SHOWN && (
        <li className="issues-more">
          <Button
            variant="quiet"
            size="small"
            aria-expanded={showsAll}
            onClick={() => setShowsAll(!showsAll)}
          >
            {showsAll ? "Show fewer" : `Show ${plural(failures.length - FAILURES_SHOWN, "more cause")}`}
          </Button>
        </li>
      )}
      {overview.failures_truncated && (
        <li className="issues-more">
          <Link className="link" href={paths.runs({ state: "failed" })}>
            More has failed than is counted here. See every failed run
          </Link>
        </li>
      )}
    </ul>
  );
}

function FailureItem({ failure, fleetName }: { failure: RecentFailure; fleetName?: string }): ReactNode {
  const { fleet, task_id, error, count, dags, last_at, examples } = failure;
  const dagId = examples[0]?.dag_id ?? "";
  const hrefOf = ({ run_id, map_index }: RecentFailure["examples"][number]): string =>
    task_id !== null && map_index !== null ? paths.task(run_id, task_id, map_index) : paths.run(run_id);
  const distinct = examples.filter(({ key }, at) => examples.findIndex((other) => other.key === key) === at);
  return (
    <Issue
      icon={<StateMark state="failed" />}
      title={
        <span className="issue-error" title={error}>
          {error}
        </span>
      }
      aside={
        <span className="issue-count">
          <b>{formatCount(count)}</b>{" "}
          <span className="wide-only">{count === 1 ? "failure" : "failures"}</span>
        </span>
      }
    >
      <div className="facts small">
        <span>
          <Link
            className="strong issue-place"
            href={fleet && fleetName ? paths.fleet(fleet, { sort: "-failures" }) : paths.dag(dagId)}
          >
            {fleetName ?? dagId}
          </Link>
          {task_id && `› ${task_id}`}
        </span>
        {dags > 1 && <span>{plural(dags, "DAG")}</span>}
        <Ago at={last_at} />
        <span className="row issue-examples">
          {distinct.map((example) => (
            <Link key={example.key} className="tag" href={hrefOf(example)}>
              {example.key ?? "Open the latest"}
            </Link>
          ))}
        </span>
      </div>
    </Issue>
  );
}
