import { SearchX, X } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { Button } from "../../components/button";
import { Empty } from "../../components/status";
import { setUrlParams, useUrlParams } from "../../lib/url-state";

/** A filter that a link has set, and a click removes. */
export function FilterChip({ name, label = name }: { name: string; label?: string }): ReactNode {
  const value = useUrlParams().get(name);
  if (!value) return null;
  return (
    <Button title="Remove this filter" onClick={() => setUrlParams({ [name]: undefined, cursor: undefined })}>
      <span className="muted">{label}:</span> {value} <X aria-hidden />
    </Button>
  );
}

export function NoMatch({ what }: { what: string }): ReactNode {
  const clear = (
    <Button onClick={() => navigate(location.pathname, { replace: true })}>Clear the filters</Button>
  );
  return <Empty icon={SearchX} title={`No ${what} match`} action={clear} />;
}

/** The value of a parameter, if it is one of the choices. */
export function chosen<Choice extends string>(
  params: URLSearchParams,
  name: string,
  choices: readonly Choice[],
): Choice[] {
  return choices.filter((choice) => choice === params.get(name));
}
