import type { ReactNode } from "react";
import { formatAgo, formatDuration, formatTime } from "../lib/format";
import { useNow } from "../lib/hooks";

const NOTHING = <span className="muted">–</span>;

/** In UTC, with the reader's own time in its tooltip. */
export function Time({ at }: { at: string | null }): ReactNode {
  if (at === null) return NOTHING;
  return (
    <time className="nowrap" dateTime={at} title={`UTC. Your time: ${new Date(at).toLocaleString()}`}>
      {formatTime(at)}
    </time>
  );
}

export function Ago({ at }: { at: string | null }): ReactNode {
  useNow(5000);
  if (at === null) return NOTHING;
  return (
    <time className="nowrap" dateTime={at} title={`${formatTime(at)} UTC`}>
      {formatAgo(at, Date.now())}
    </time>
  );
}

/** With no end yet, it counts on. */
export function Duration({ from, to }: { from: string | null; to: string | null }): ReactNode {
  useNow(from !== null && to === null ? 1000 : null);
  if (from === null) return NOTHING;
  return (
    <span className="nowrap">{formatDuration((to ? Date.parse(to) : Date.now()) - Date.parse(from))}</span>
  );
}
