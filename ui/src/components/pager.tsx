import type { ReactNode } from "react";
import { setUrlParams, useUrlParams } from "../lib/url-state";
import { Button } from "./button";

/** The page of a list that the address names. A change of filter must remove `cursor`. */
export function useCursor(): string | undefined {
  return useUrlParams().get("cursor") ?? undefined;
}

/** Shows nothing for a list that fits one page. */
export function Pager(props: {
  next: string | null | undefined;
  firstLabel: string;
  nextLabel: string;
}): ReactNode {
  const { next, firstLabel, nextLabel } = props;
  const cursor = useCursor();
  if (!next && !cursor) return null;
  return (
    <div className="row">
      <Button disabled={!cursor} onClick={() => setUrlParams({ cursor: undefined }, { push: true })}>
        {firstLabel}
      </Button>
      <Button disabled={!next} onClick={() => setUrlParams({ cursor: next ?? undefined }, { push: true })}>
        {nextLabel}
      </Button>
    </div>
  );
}
