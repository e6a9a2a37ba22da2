import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { useUrlParams } from "../lib/url-state";
import { Tabs } from "./tabs";

export interface UrlTab {
  readonly id: string;
  readonly label: ReactNode;
  readonly content: ReactNode;
}

/** Tabs kept in the address as `tab`. The first is the usual one, and choosing a tab drops the last one's filters. */
export function UrlTabs({ label, tabs }: { label: string; tabs: readonly (UrlTab | false)[] }): ReactNode {
  const offered = tabs.filter((tab) => tab !== false);
  const wanted = useUrlParams().get("tab");
  const chosen = offered.find(({ id }) => id === wanted) ?? offered[0];
  const choose = (id: string): void =>
    navigate(location.pathname + (id === offered[0]?.id ? "" : `?tab=${id}`));
  return (
    <Tabs label={label} tabs={offered} value={chosen?.id ?? ""} onChange={choose}>
      {chosen?.content}
    </Tabs>
  );
}
