import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { focusPlace, followKey } from "./grid-keys";
import { useVirtualRows } from "./virtual-rows";
import "./virtual-grid.css";

interface VirtualGridProps<Item> {
  label: string;
  className: string;
  /** As `grid-template-columns`. Unless it is given, the class sets `--columns`. */
  columns?: string;
  rowHeight?: number;
  items: readonly Item[];
  header: ReactNode;
  /** Shown under the header when there are no items. */
  empty?: ReactNode;
  /** The `th` and `td` cells of a row. Give `stop(column)` to what the keys may reach. */
  children(item: Item, row: number): ReactNode;
}

/** Draws only the rows in sight. Its header and first column stay in place, and the arrow keys move through it. */
export function VirtualGrid<Item>(props: VirtualGridProps<Item>): ReactNode {
  const { label, className, columns, rowHeight = 30, items, header, empty, children } = props;
  const grid = useRef<HTMLTableElement>(null);
  const [focused, setFocused] = useState(-1);
  const rows = useVirtualRows(grid, { count: items.length, rowHeight, focused });
  const move = (event: KeyboardEvent<HTMLElement>): void => {
    const place = followKey(event, items.length);
    if (!place || !grid.current) return;
    const headHeight = grid.current.firstElementChild?.clientHeight;
    grid.current.style.scrollPaddingTop = `${headHeight}px`;
    if (place.row >= 0) flushSync(() => setFocused(place.row));
    focusPlace(grid.current, place);
  };
  const gridTemplateColumns = columns ?? "var(--columns)";
  return (
    <div className={`card virtual-grid ${className}`} data-empty={items.length === 0 || undefined}>
      <table
        ref={grid}
        role="grid"
        aria-label={label}
        aria-rowcount={items.length + 1}
        tabIndex={0}
        onKeyDown={move}
      >
        <thead>
          <tr aria-rowindex={1} data-row={-1} style={{ gridTemplateColumns }}>
            {header}
          </tr>
        </thead>
        <tbody style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start }) => (
            <tr
              key={index}
              aria-rowindex={index + 2}
              data-row={index}
              style={{ gridTemplateColumns, top: start, height: rowHeight }}
            >
              {children(items[index] as Item, index)}
            </tr>
          ))}
        </tbody>
      </table>
      {items.length === 0 && empty}
    </div>
  );
}
