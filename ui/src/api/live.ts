import type { Query } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { type AnyInput, API_ROOT } from "./client";
import { queryClient, SESSION_KEY } from "./queries";
import type { Change } from "./types";

const USUAL_REFRESH_MS = 1000;
const TICK_MS = 100;
const RECONNECT_MS = 2000;
/** These show tasks, so they change within a run. */
const FOLLOWS_TASKS = new Set(["/dags/{dag_id}/grid", "/overview", "/pools", "/rate-limits", "/workers"]);

export interface Connection {
  readonly state: "connecting" | "live" | "lost";
  readonly trouble: string | null;
}

function isOutdatedBy({ all, dags, runs }: Change, { queryKey, meta }: Query): boolean {
  if (meta?.every === "never") return false;
  if (all) return true;
  const [path, input] = queryKey as [string, AnyInput?];
  const { run_id, dag_id } = input?.params ?? {};
  if (typeof run_id === "string") return runs.includes(run_id);
  if (FOLLOWS_TASKS.has(path) && runs.length > 0) return true;
  return typeof dag_id === "string" ? dags.includes(dag_id) : dags.length > 0;
}

const outdated = new Set<Query>();
let tick: ReturnType<typeof setTimeout> | undefined;

/** A reading under way is left to end, and followed by another, so a busy engine cannot starve a view. */
function refreshWhatIsDue(): void {
  clearTimeout(tick);
  for (const query of outdated) {
    const { fetchStatus, dataUpdatedAt, errorUpdatedAt } = query.state;
    const age = Date.now() - Math.max(dataUpdatedAt, errorUpdatedAt);
    const isTooSoon = query.isActive() && age < Number(query.meta?.every ?? USUAL_REFRESH_MS);
    if (fetchStatus === "fetching" || isTooSoon) continue;
    outdated.delete(query);
    void queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
  }
  if (outdated.size > 0) tick = setTimeout(refreshWhatIsDue, TICK_MS);
}

function hear(change: Change): void {
  for (const query of queryClient.getQueryCache().getAll())
    if (isOutdatedBy(change, query)) outdated.add(query);
  refreshWhatIsDue();
}

/** A run's lanes may have been preloaded before the stream opened, and yet be asked for after its first event. */
function doubtPreloadedLanes(): () => void {
  const stop = queryClient.getQueryCache().subscribe(({ query }) => {
    if (query.queryKey[0] !== "/runs/{run_id}/lanes/{group_id}" || query.state.data === undefined) return;
    stop();
    outdated.add(query);
    refreshWhatIsDue();
  });
  return stop;
}

/** Keeps every query in step with the server. The shell calls it once. */
export function useLiveUpdates(): Connection {
  const [state, setState] = useState<Connection["state"]>("connecting");
  const [trouble, setTrouble] = useState<string | null>(null);
  useEffect(doubtPreloadedLanes, []);
  useEffect(() => {
    let source: EventSource | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;
    const close = (): void => {
      source?.close();
      clearTimeout(retry);
    };
    const open = (): void => {
      close();
      // A browser allows a host six connections, which tabs in the background would use up.
      if (document.hidden) return;
      source = new EventSource(`${API_ROOT}/events`);
      source.addEventListener("change", ({ data }: MessageEvent<string>) => {
        const change = JSON.parse(data) as Change;
        setState("live");
        setTrouble(change.trouble);
        hear(change);
      });
      source.addEventListener("error", () => {
        close();
        setState("lost");
        // The stream does not say why it failed, and the token may have ended.
        void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
        retry = setTimeout(open, RECONNECT_MS);
      });
    };
    open();
    document.addEventListener("visibilitychange", open);
    return () => {
      close();
      document.removeEventListener("visibilitychange", open);
    };
  }, []);
  return { state, trouble };
}
