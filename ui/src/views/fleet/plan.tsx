import type { ReactNode } from "react";
import type { RowPlan } from "../../api/types";
import { formatCount } from "../../lib/format";

const DAGS_SHOWN = 8;
const VERBS = { added: "+ Adds", changed: "~ Changes", removed: "− Retires" };

type Change = RowPlan["changed"][number]["changes"][number];

function placeOf({ group, task, key, row }: Change): string {
  return [group, task, key, row].filter((part) => part !== undefined).join(" › ");
}

export function Plan({ plan }: { plan: RowPlan }): ReactNode {
  const dags = (["added", "changed", "removed"] as const).flatMap((kind) =>
    plan[kind].map((dag) => ({ kind, changes: [] as Change[], ...dag })),
  );
  return (
    <div className="plan" role="status" ref={reveal}>
      <h3>The plan</h3>
      {dags.length === 0 && <p className="muted">No DAG changes.</p>}
      <ul className="plain-list">
        {dags.slice(0, DAGS_SHOWN).map(({ kind, dag_id, changes }) => (
          <li key={dag_id}>
            <b data-kind={kind}>{VERBS[kind]}</b> <code>{dag_id}</code>
            {kind === "removed" && <span className="muted">, which keeps its history</span>}
            {changes.length > 0 && (
              <ul className="mono">
                {changes.map((change) => (
                  <li key={placeOf(change)}>
                    {placeOf(change)}: <Difference {...change} />
                  </li>
                ))}
              </ul>
            )}
          </li>
        ))}
      </ul>
      {dags.length > DAGS_SHOWN && <p className="muted">And {formatCount(dags.length - DAGS_SHOWN)} more.</p>}
    </div>
  );
}

function Difference({ kind, before, after }: Change): ReactNode {
  if (before === undefined && after === undefined) return kind;
  return (
    <>
      {before === undefined ? "unset" : <del>{before}</del>} → <ins>{after ?? "unset"}</ins>
    </>
  );
}

/** A long form would hide it. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center" });
}
