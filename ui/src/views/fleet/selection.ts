import { useCallback, useMemo, useRef, useState } from "react";
import type { FleetRow } from "../../api/types";

export interface Selection {
  /** Only rows that the filters show, so that no action reaches one that is out of sight. */
  readonly ids: ReadonlySet<string>;
  /** With `isRange`, the rows back to the one toggled before follow it. */
  toggle(dagId: string, isRange: boolean): void;
  setAll(isSelected: boolean): void;
}

export function useSelection(rows: readonly FleetRow[]): Selection {
  const [picked, setPicked] = useState<ReadonlySet<string>>(new Set());
  const anchor = useRef<string>(undefined);
  const shown = useRef(rows);
  shown.current = rows;
  const ids = useMemo(
    () => new Set(picked.size > 0 ? rows.map(idOf).filter((id) => picked.has(id)) : []),
    [rows, picked],
  );
  const toggle = useCallback((dagId: string, isRange: boolean) => {
    const all = shown.current.map(idOf);
    const [from, to] = [all.indexOf(anchor.current ?? dagId), all.indexOf(dagId)];
    const span = isRange && from >= 0 ? all.slice(Math.min(from, to), Math.max(from, to) + 1) : [dagId];
    anchor.current = dagId;
    setPicked((before) => {
      const after = new Set(before);
      for (const id of span) after[before.has(dagId) ? "delete" : "add"](id);
      return after;
    });
  }, []);
  return { ids, toggle, setAll: (isSelected) => setPicked(new Set(isSelected ? rows.map(idOf) : [])) };
}

function idOf({ dag_id }: FleetRow): string {
  return dag_id;
}
