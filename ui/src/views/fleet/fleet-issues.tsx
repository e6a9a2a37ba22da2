import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../../api/queries";
import type { ConfigDiagnostic, Fleet, FleetRow } from "../../api/types";
import { plural } from "../../lib/format";
import { DiagnosticItem, keyOfDiagnostic } from "../config/diagnostic";
import { HeldItem } from "../config/held-change";

const ERRORS_SHOWN = 2;

/** What keeps this fleet, or some of its rows, from being as its files say. */
export function FleetIssues({ fleet, rows }: { fleet: Fleet; rows: readonly FleetRow[] }): ReactNode {
  const config = useApi("/config", {}, { every: 2000 }).data;
  if (!config || config.errors + config.held.length === 0) return null;
  const ids = new Set<string | null>([fleet.id, ...rows.map(({ dag_id }) => dag_id)]);
  const isOurs = ({ dag_id, kept, file, related }: ConfigDiagnostic): boolean =>
    [dag_id, ...kept.dag_ids].some((id) => ids.has(id)) ||
    (dag_id === null && [file, ...related.map((place) => place.file)].includes(fleet.file));
  const errors = config.diagnostics.filter((each) => each.severity === "error" && isOurs(each));
  const held = config.held.filter(({ fleet_id }) => fleet_id === fleet.id);
  if (errors.length + held.length === 0) return null;
  return (
    <ul className="card plain-list issues">
      {held.map((change) => (
        <HeldItem key={change.id} change={change} name={fleet.name} />
      ))}
      {errors.slice(0, ERRORS_SHOWN).map((error) => (
        <DiagnosticItem key={keyOfDiagnostic(error)} diagnostic={error} isFolded />
      ))}
      {errors.length > ERRORS_SHOWN && (
        <li className="issues-more">
          <Link className="link" href="/config">
            {plural(errors.length - ERRORS_SHOWN, "more error")}
          </Link>
        </li>
      )}
    </ul>
  );
}
