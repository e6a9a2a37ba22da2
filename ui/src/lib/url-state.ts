import { useCallback, useMemo } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";

/** Undefined or no text removes a parameter. With `push`, Back undoes the change. */
export function setUrlParams(changes: Record<string, string | undefined>, { push = false } = {}): void {
  const params = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  navigate(`${location.pathname}${params.size > 0 ? `?${params}` : ""}`, { replace: !push });
}

/** A new filter starts from the first page. */
export function setFilters(changes: Record<string, string | undefined>): void {
  setUrlParams({ ...changes, cursor: undefined });
}

/** The value of a parameter, if it is one of the choices. */
export function chosen<Choice extends string>(
  params: URLSearchParams,
  name: string,
  choices: readonly Choice[],
): Choice[] {
  return choices.filter((choice) => choice === params.get(name));
}

export function useUrlParams(): URLSearchParams {
  const search = useSearch();
  return useMemo(() => new URLSearchParams(search), [search]);
}

/** Like `useState`, but kept in the address, which leaves the `usual` value out. */
export function useUrlState(
  name: string,
  usual = "",
  { push = false } = {},
): [string, (value: string) => void] {
  const set = useCallback(
    (value: string) => setUrlParams({ [name]: value === usual ? undefined : value }, { push }),
    [name, usual, push],
  );
  return [useUrlParams().get(name) ?? usual, set];
}
