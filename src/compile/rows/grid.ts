/** A CSV file or a sheet as lines of text cells, before anything is known of its header. */
export interface Grid {
  readonly file: string;
  /** Blank lines are left out. */
  readonly rows: readonly GridRow[];
  /** Absent for a sheet, whose cells cannot slip into another column. */
  readonly separator?: string;
  readonly hint?: string;
}

export interface GridRow {
  readonly line: number;
  /** The last line, when a quoted cell holds line breaks. */
  readonly lastLine?: number;
  readonly cells: readonly string[];
  readonly fault?: string;
  /** It starts with a bare `#` and no space: a comment, or a cell such as `#general`. */
  readonly mayBeComment?: true;
  /** The cells that a sheet stores as numbers, by index. */
  readonly numbers?: readonly number[];
}

/** The header is looked for in this many rows, and a table may have as many more than its limit of rows. */
export const LEADING_ROWS = 100;

export function filledCells({ cells }: GridRow): number {
  return cells.reduce((filled, cell) => (cell === "" ? filled : filled + 1), 0);
}

/** The commonest number, or the largest of those that are equally common. */
export function commonest(numbers: readonly number[]): { value: number; times: number } {
  const tally = new Map<number, number>();
  for (const number of numbers) tally.set(number, (tally.get(number) ?? 0) + 1);
  const [value = 0, times = 0] = [...tally].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { value, times };
}
