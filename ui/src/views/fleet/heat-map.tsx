import { ArrowDown, ArrowUp } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useCan } from "../../api/session";
import type { FleetRow } from "../../api/types";
import { useVirtualRows } from "../../components/virtual-rows";
import { setUrlParams } from "../../lib/url-state";
import { HeatRow } from "./heat-row";
import { COLUMN_PREFIX, type ColumnShape, RUNS_SHOWN } from "./rows";
import type { Selection } from "./selection";

/** As in fleet.css. */
const ROW_HEIGHT = 28;
const HEAD_HEIGHT = 34;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  j: 1,
  k: -1,
  PageDown: 15,
  PageUp: -15,
  End: Infinity,
  Home: -Infinity,
};

interface HeatMapProps {
  rows: readonly FleetRow[];
  shapes: readonly ColumnShape[];
  sort: string;
  selection: Selection;
}

const widthOf = (length: number, least: number, most: number): number =>
  Math.min(most, Math.max(least, length * 7.6 + 26));

export function HeatMap({ rows, shapes, sort, selection }: HeatMapProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [maySelect, mayEdit] = [useCan("operator"), useCan("row_editor")];
  // Only this row's controls are tab stops.
  const [focused, setFocused] = useState(0);
  const current = Math.min(focused, rows.length - 1);
  const virtual = useVirtualRows(scroller, {
    count: rows.length,
    rowHeight: ROW_HEIGHT,
    headHeight: HEAD_HEIGHT,
    focused: current,
  });
  const moveFocus = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const { control } = (event.target as HTMLElement).dataset;
    const next = Math.max(0, Math.min(rows.length - 1, current + step));
    flushSync(() => setFocused(next));
    virtual.scrollToIndex(next);
    scroller.current
      ?.querySelector<HTMLElement>(`[aria-rowindex="${next + 2}"] [data-control="${control}"]`)
      ?.focus({ preventScroll: true });
  };
  const keyColumn = shapes.find(({ isKey }) => isKey);
  const others = useMemo(() => shapes.filter((shape) => shape !== keyColumn), [shapes, keyColumn]);
  const widths = {
    "--key": `${widthOf((keyColumn?.length ?? 8) + 6, 130, 300)}px`,
    "--columns":
      others
        .map(({ length }) => `minmax(${widthOf(length, 60, 260)}px, ${widthOf(length, 60, 400)}fr)`)
        .join(" ") || "1fr",
    "--least": `${others.reduce((sum, { length }) => sum + widthOf(length, 60, 260), 0)}px`,
  } as CSSProperties;
  const selected = selection.ids.size;
  return (
    <div className="heat-scroller" ref={scroller}>
      <table
        className="heat"
        style={widths}
        aria-label="Rows and their recent runs"
        aria-rowcount={rows.length + 1}
      >
        <thead>
          <tr aria-rowindex={1}>
            <SortHeader className="heat-key" by="key" sort={sort} label={keyColumn?.name ?? "Row"}>
              {maySelect && (
                <input
                  type="checkbox"
                  aria-label="Select all"
                  checked={selected === rows.length}
                  ref={(box) => {
                    if (box) box.indeterminate = selected > 0 && selected < rows.length;
                  }}
                  onChange={() => selection.setAll(selected === 0)}
                />
              )}
            </SortHeader>
            <SortHeader className="heat-runs" by="state" sort={sort} label="Latest" worstFirst>
              <span className="wide-only">Last {RUNS_SHOWN} runs</span>
            </SortHeader>
            <SortHeader
              className="number heat-failures"
              by="failures"
              sort={sort}
              label="Failed"
              worstFirst
            />
            {others.map(({ name, isNumeric }) => (
              <SortHeader
                key={name}
                className={isNumeric ? "number" : ""}
                by={COLUMN_PREFIX + name}
                sort={sort}
                label={name}
              />
            ))}
            <th scope="col" className="heat-edit">
              <span className="visually-hidden">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody style={{ height: virtual.getTotalSize() }} onKeyDown={moveFocus}>
          {virtual.getVirtualItems().map(({ index }) => {
            const row = rows[index] as FleetRow;
            return (
              <HeatRow
                key={row.dag_id}
                row={row}
                index={index}
                top={index * ROW_HEIGHT}
                columns={others}
                isCurrent={index === current}
                isSelected={selection.ids.has(row.dag_id)}
                mayEdit={mayEdit}
                onToggle={maySelect ? selection.toggle : undefined}
                onFocus={setFocused}
              />
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

interface SortHeaderProps {
  by: string;
  sort: string;
  label: string;
  className: string;
  worstFirst?: boolean;
  children?: ReactNode;
}

function SortHeader({ by, sort, label, className, worstFirst, children }: SortHeaderProps): ReactNode {
  const order = sort === by ? "ascending" : sort === `-${by}` ? "descending" : undefined;
  const next = (order ? order === "ascending" : worstFirst) ? `-${by}` : by;
  return (
    <th scope="col" className={className} aria-sort={order}>
      {children}
      <button type="button" onClick={() => setUrlParams({ sort: next === "key" ? undefined : next })}>
        <span className="truncate">{label}</span>
        {order && (order === "ascending" ? <ArrowUp aria-hidden /> : <ArrowDown aria-hidden />)}
      </button>
    </th>
  );
}
