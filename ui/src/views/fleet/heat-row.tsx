import { Pencil } from "lucide-react";
import { type MouseEvent, memo, type ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { call } from "../../api/client";
import type { FleetRow } from "../../api/types";
import { CellLink } from "../../components/cell-link";
import { describeRuns, RUN_PITCH, RunCells, StateMark } from "../../components/state";
import { toastError } from "../../components/toast";
import { paths } from "../../lib/paths";
import { setUrlParams } from "../../lib/url-state";
import { type ColumnShape, failuresOf, RUNS_SHOWN } from "./rows";

interface HeatRowProps {
  row: FleetRow;
  index: number;
  top: number;
  columns: readonly ColumnShape[];
  isCurrent: boolean;
  isSelected: boolean;
  mayEdit: boolean;
  onToggle?(dagId: string, isRange: boolean): void;
  onFocus(index: number): void;
}

/** How many runs ago the cell under the pointer is. */
function ageAt({ currentTarget, clientX }: MouseEvent<HTMLElement>): number {
  const age = Math.floor((currentTarget.getBoundingClientRect().right - clientX) / RUN_PITCH);
  return Math.max(0, Math.min(age, RUNS_SHOWN - 1));
}

function pointAt(event: MouseEvent<HTMLElement>): void {
  event.currentTarget.style.setProperty("--pointed", `${ageAt(event) * RUN_PITCH}px`);
}

/** A cell is only a letter, so its run is looked up on a click. The keyboard opens the latest. */
async function openRun(dagId: string, event: MouseEvent<HTMLElement>): Promise<void> {
  const age = event.detail === 0 ? 0 : ageAt(event);
  const { items } = await call("get", "/runs", { query: { dag_id: [dagId], limit: age + 1 } });
  const run = items[age];
  navigate(run ? paths.run(run.run_id) : paths.dag(dagId));
}

export const HeatRow = memo(function HeatRow(props: HeatRowProps): ReactNode {
  const { row, index, top, columns, isCurrent, isSelected, mayEdit, onToggle, onFocus } = props;
  const { dag_id, key, cells, recent_runs } = row;
  const tabIndex = isCurrent ? 0 : -1;
  return (
    <tr
      aria-rowindex={index + 2}
      data-selected={isSelected || undefined}
      style={{ top }}
      onFocus={() => onFocus(index)}
    >
      <th scope="row" className="heat-key">
        {onToggle && (
          <input
            type="checkbox"
            aria-label={`Select ${key}`}
            data-control="select"
            tabIndex={tabIndex}
            checked={isSelected}
            onChange={({ nativeEvent }) =>
              onToggle(dag_id, "shiftKey" in nativeEvent && nativeEvent.shiftKey === true)
            }
          />
        )}
        <CellLink
          className="truncate"
          href={paths.dag(dag_id)}
          title={dag_id}
          data-control="dag"
          tabIndex={tabIndex}
        >
          {key}
        </CellLink>
        {row.paused && <StateMark state="paused" />}
      </th>
      <td className="heat-runs">
        <button
          type="button"
          className="run-strip"
          aria-label={describeRuns(recent_runs)}
          data-control="runs"
          tabIndex={tabIndex}
          title={describeRuns(recent_runs)}
          onPointerMove={pointAt}
          onClick={(event) => openRun(dag_id, event).catch(toastError)}
        >
          <RunCells letters={recent_runs} length={RUNS_SHOWN} />
        </button>
      </td>
      <td className="number heat-failures">{failuresOf(row) || ""}</td>
      {columns.map(({ at, isNumeric }) => (
        <td key={at} className={isNumeric ? "number" : undefined} title={cells[at]}>
          {cells[at]}
        </td>
      ))}
      <td className="heat-edit">
        {mayEdit && (
          <button
            type="button"
            aria-label={`Edit ${key}`}
            title="Edit this row"
            data-control="edit"
            tabIndex={tabIndex}
            onClick={() => setUrlParams({ edit: key })}
          >
            <Pencil aria-hidden />
          </button>
        )}
      </td>
    </tr>
  );
});
