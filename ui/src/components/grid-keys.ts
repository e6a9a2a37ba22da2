import type { KeyboardEvent } from "react";

const PAGE = 15;

/** Props for what the arrow keys may reach in a grid. The grid itself is the only stop for Tab. */
export function stop(column: number): { tabIndex: number; "data-column": number } {
  return { tabIndex: -1, "data-column": column };
}

export interface GridPlace {
  /** The header is row -1. */
  readonly row: number;
  readonly column: number;
}

function stopsIn(row: Element | null): HTMLElement[] {
  const all = [...(row?.querySelectorAll<HTMLElement>("[data-column]") ?? [])];
  return all.filter((each) => each.offsetParent !== null);
}

const columnOf = (element: HTMLElement): number => Number(element.dataset.column);

/** Focuses the stop of a row that is nearest to a column. */
export function focusPlace(grid: HTMLElement, { row, column }: GridPlace): void {
  const distance = (each: HTMLElement): number => Math.abs(columnOf(each) - column);
  const stops = stopsIn(grid.querySelector(`[data-row="${row}"]`));
  stops.sort((one, other) => distance(one) - distance(other))[0]?.focus();
}

/** Moves the focus along a row, or gives the place in another row that the key asks for. */
export function followKey(event: KeyboardEvent<HTMLElement>, rowCount: number): GridPlace | undefined {
  if (event.altKey || event.metaKey) return undefined;
  const current = event.target as HTMLElement;
  const line = current.closest<HTMLElement>("[data-row]");
  const row = Number(line?.dataset.row ?? -1);
  const stops = stopsIn(line);
  const at = stops.indexOf(current);
  const along: Record<string, number> = {
    ArrowLeft: at - 1,
    ArrowRight: at + 1,
    ...(!event.ctrlKey && { Home: 0, End: stops.length - 1 }),
  };
  const across: Record<string, number> = {
    ArrowUp: row - 1,
    ArrowDown: row + 1,
    PageUp: Math.max(0, row - PAGE),
    PageDown: row + PAGE,
    Home: 0,
    End: rowCount - 1,
    ArrowLeft: 0,
    ArrowRight: 0,
  };
  const [inRow, toRow] = [along[event.key], across[event.key]];
  if (toRow === undefined) return undefined;
  event.preventDefault();
  if (line && inRow !== undefined) return void stops[inRow]?.focus();
  return { row: Math.max(-1, Math.min(rowCount - 1, toRow)), column: columnOf(current) || 0 };
}
