import { X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { StateCounts } from "../../api/types";
import { Button } from "../../components/button";
import { SearchInput } from "../../components/field";
import { StateFilter } from "../../components/state";
import { Empty } from "../../components/status";
import { useHotkey } from "../../lib/hooks";
import { setUrlParams, useUrlParams } from "../../lib/url-state";
import { stateNamed, statesIn } from "../graph/counts";

/** A new filter starts from the first page. */
export function setFilters(changes: Record<string, string | undefined>): void {
  setUrlParams({ ...changes, cursor: undefined });
}

export function KeySearch({ label }: { label: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useHotkey("f", () => input.current?.focus());
  return (
    <SearchInput
      ref={input}
      label={label}
      value={useUrlParams().get("q") ?? ""}
      onChange={(q) => setFilters({ q })}
    />
  );
}

/** The chosen state stays on show when its count falls to none, so that it can be let go. */
export function CountFilters({ counts }: { counts: StateCounts }): ReactNode {
  const chosen = stateNamed(useUrlParams().get("state"));
  return statesIn({ ...counts, ...(chosen && { [chosen]: 1 }) }).map((state) => (
    <StateFilter
      key={state}
      state={state}
      count={counts[state] ?? 0}
      pressed={state === chosen}
      onClick={() => setFilters({ state: state === chosen ? undefined : state })}
    />
  ));
}

/** A filter that was set elsewhere. A click removes its parameters. */
export function FilterChip({
  names,
  children,
}: {
  names: readonly string[];
  children: ReactNode;
}): ReactNode {
  return (
    <button
      type="button"
      className="chip filter-chip"
      aria-pressed
      title="Remove this filter"
      onClick={() => dropFilters(names)}
    >
      <span className="truncate">{children}</span>
      <X aria-hidden />
    </button>
  );
}

function dropFilters(names: readonly string[]): void {
  setFilters(Object.fromEntries(names.map((name) => [name, undefined])));
}

export function NoMatch({ what, names }: { what: string; names: readonly string[] }): ReactNode {
  return (
    <Empty
      title={`No ${what} matches`}
      action={<Button onClick={() => dropFilters(names)}>Clear the filters</Button>}
    />
  );
}
