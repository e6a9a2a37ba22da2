import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { call } from "../../api/client";
import type { FleetRow, FleetRows } from "../../api/types";
import { type State, stateOfLetter } from "../../lib/states";

export const RUNS_SHOWN = 20;
/** Before a column's name, in a filter's parameter and in `sort`. */
export const COLUMN_PREFIX = "row.";

const PATH = "/fleets/{fleet_id}/rows";
const MOST_FACETS = 3;
const MOST_FACET_VALUES = 40;
const URGENCY: readonly State[] = ["none", "success", "queued", "running", "failed"];
const { compare } = new Intl.Collator("en", { numeric: true });

/** All of a fleet is in the page, so that filtering and sorting need no request. */
export function useFleetRows(fleetId: string, size = 0): UseQueryResult<FleetRows> {
  const params = { fleet_id: fleetId };
  return useQuery({
    queryKey: [PATH, { params }],
    async queryFn({ signal }) {
      const read = (cursor?: string): Promise<FleetRows> =>
        call("get", PATH, { params, query: { runs: RUNS_SHOWN, limit: 10_000, cursor } }, { signal });
      let all = await read();
      while (all.next_cursor !== null) {
        const page = await read(all.next_cursor);
        all = { ...page, items: [...all.items, ...page.items] };
      }
      return all;
    },
    meta: { every: Math.max(500, size / 2) },
  });
}

/** The earliest reading that has the same cells. Most readings differ only in their runs, and need no new sort. */
export function useSameCells(all: FleetRows): FleetRows {
  const [kept, keep] = useState(all);
  // What has not changed is the same object from one reading to the next.
  const isSame =
    kept.columns === all.columns &&
    kept.items.length === all.items.length &&
    kept.items.every(
      ({ dag_id, cells }, at) => dag_id === all.items[at]?.dag_id && cells === all.items[at].cells,
    );
  if (!isSame) keep(all);
  return isSame ? kept : all;
}

/** The rows that meet the filters, in order. That by state is not applied, since its counts are of these rows. */
export function useFoundRows(all: FleetRows, sameCells: FleetRows, params: URLSearchParams): FleetRow[] {
  const sort = params.get("sort") ?? "key";
  const basis = /^-?(state|failures)$/.test(sort) ? all : sameCells;
  const order = useMemo(() => {
    const places = new Map(basis.items.map((row, at) => [row, at]));
    return sorted(matching(basis, params), basis.columns, sort).map((row) => places.get(row) as number);
  }, [basis, params, sort]);
  return useMemo(() => order.map((at) => all.items[at] as FleetRow), [all, order]);
}

function lastStateOf(row: FleetRow): State {
  return stateOfLetter(row.recent_runs.at(-1));
}

export function failuresOf(row: FleetRow): number {
  return row.recent_runs.split("f").length - 1;
}

export function isIn(state: string, row: FleetRow): boolean {
  return state === "paused" ? row.paused : lastStateOf(row) === state;
}

function matching({ columns, items }: FleetRows, params: URLSearchParams): FleetRow[] {
  const words = (params.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = columns.flatMap((name, at) =>
    params.getAll(COLUMN_PREFIX + name).map((value) => ({ at, value })),
  );
  return items.filter(({ dag_id, cells }) => {
    if (!wanted.every(({ at, value }) => cells[at] === value)) return false;
    const text = words.length > 0 ? [dag_id, ...cells].join("\n").toLowerCase() : "";
    return words.every((word) => text.includes(word));
  });
}

/** `sort` is `key`, `state`, `failures` or a prefixed column, after a minus for descending. */
function sorted(rows: readonly FleetRow[], columns: readonly string[], sort: string): FleetRow[] {
  const by = sort.replace(/^-/, "");
  const column = columns.findIndex((name) => COLUMN_PREFIX + name === by);
  const valueOfRow = (row: FleetRow): string | number => {
    if (by === "state") return URGENCY.indexOf(lastStateOf(row));
    return by === "failures" ? failuresOf(row) : (row.cells[column] ?? row.key);
  };
  const entries = rows.map((row) => ({ row, value: valueOfRow(row) }));
  // As text, -5 would come before -10, and 1.5 before 1.25.
  const isNumeric = entries.every(({ value }) => !Number.isNaN(Number(value)));
  const sign = sort.startsWith("-") ? -1 : 1;
  const order = (a: string | number, b: string | number): number =>
    isNumeric ? Number(a) - Number(b) : compare(String(a), String(b));
  return entries
    .sort((a, b) => sign * order(a.value, b.value) || compare(a.row.key, b.row.key))
    .map(({ row }) => row);
}

export interface ColumnShape {
  readonly name: string;
  readonly at: number;
  /** Its longest text, in characters. */
  readonly length: number;
  readonly isKey: boolean;
  readonly isNumeric: boolean;
  /** Set when they are few enough to choose from. */
  readonly values?: readonly string[];
}

export function shapesOf({ columns, items }: FleetRows): ColumnShape[] {
  let facets = 0;
  return columns.map((name, at) => {
    const distinct = [...new Set(items.map(({ cells }) => cells[at] ?? ""))].filter(Boolean);
    const isNumeric = distinct.length > 0 && distinct.every((text) => !Number.isNaN(Number(text)));
    const isFew = distinct.length > 1 && distinct.length <= Math.min(MOST_FACET_VALUES, items.length / 2);
    return {
      name,
      at,
      length: distinct.reduce((longest, text) => Math.max(longest, text.length), name.length + 2),
      isKey: items.every(({ key, cells }) => cells[at] === key),
      isNumeric,
      values: isFew && facets++ < MOST_FACETS ? distinct.sort(compare) : undefined,
    };
  });
}
