import { SearchX, X } from "lucide-react";
import type { ReactNode } from "react";
import { setFilters, useUrlParams } from "../lib/url-state";
import { Button } from "./button";
import { Empty } from "./status";
import "./state.css";

function dropFilters(names: readonly string[]): void {
  setFilters(Object.fromEntries(names.map((name) => [name, undefined])));
}

/** A filter that a link has set. A click removes its parameters. */
export function FilterChip(props: { names: readonly string[]; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      className="chip filter-chip"
      aria-pressed
      title="Remove this filter"
      onClick={() => dropFilters(props.names)}
    >
      <span className="truncate">{props.children}</span>
      <X aria-hidden />
    </button>
  );
}

/** The chip of one parameter, while it is in the address. */
export function ParamChip({ name, label }: { name: string; label: string }): ReactNode {
  const value = useUrlParams().get(name);
  return value && <FilterChip names={[name]}>{`${label}: ${value}`}</FilterChip>;
}

/** With no `names`, every parameter is taken for a filter. */
export function NoMatch({ what, names }: { what: string; names?: readonly string[] }): ReactNode {
  const params = useUrlParams();
  const clear = <Button onClick={() => dropFilters(names ?? [...params.keys()])}>Clear the filters</Button>;
  return <Empty icon={SearchX} title={`No ${what} match`} action={clear} />;
}
