import { type ReactNode, useRef } from "react";
import type { StateCounts } from "../../api/types";
import { SearchInput } from "../../components/field";
import { StateFilter } from "../../components/state";
import { useHotkey } from "../../lib/hooks";
import { setFilters, useUrlParams } from "../../lib/url-state";
import { stateNamed, statesIn } from "../graph/counts";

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
