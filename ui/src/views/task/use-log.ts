import { useEffect, useState } from "react";
import { hasCode, send } from "../../api/client";
import { LogText } from "./log-text";

/** How much of a log is read at once. */
export const PART_BYTES = 8_000_000;
const REDRAW_MS = 100;
const RECONNECT_MS = 1000;

export interface InstanceParams {
  readonly run_id: string;
  readonly task_id: string;
  readonly map_index: number;
}

export interface Log {
  readonly text: LogText;
  /** The bytes that `text` holds, of the `size` that the log has. */
  readonly start: number;
  readonly end: number;
  readonly size: number;
  /** More may come. */
  readonly isLive: boolean;
}

interface Wanted {
  readonly params: InstanceParams;
  readonly try: number;
  /** With none, the end of the log is read, and followed for as long as the try lasts. */
  readonly offset: number | undefined;
}

async function read(wanted: Wanted, signal: AbortSignal, show: (log: Log) => void): Promise<void> {
  const text = new LogText();
  let log: Log | undefined;

  const readOn = async (signal: AbortSignal): Promise<void> => {
    const range = log
      ? { offset: log.end, follow: true }
      : { offset: wanted.offset ?? -PART_BYTES, length: PART_BYTES };
    const input = { params: wanted.params, query: { try: wanted.try, ...range } };
    const { headers, body } = await send("get", "/runs/{run_id}/tasks/{task_id}/{map_index}/log", input, {
      signal,
    });
    const start = Number(headers.get("Log-Offset"));
    const isFollowing = log !== undefined;
    log ??= { text, start, end: start, size: Number(headers.get("Log-Size")), isLive: true };
    const reader = body?.getReader();
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      text.add(chunk.value);
      const end: number = log.end + chunk.value.length;
      log = { ...log, end, size: Math.max(log.size, end) };
      if (isFollowing) show(log);
    }
    log = { ...log, isLive: wanted.offset === undefined && headers.get("Log-Complete") !== "true" };
    show(log);
  };

  await readOn(signal);
  while (log?.isLive && !signal.aborted) {
    // A browser allows a host six connections, which tabs in the background would use up.
    const hidden = new AbortController();
    document.addEventListener("visibilitychange", () => hidden.abort(), { signal: hidden.signal });
    const pause = new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    if (!document.hidden) {
      await readOn(AbortSignal.any([signal, hidden.signal])).catch((error: unknown) => {
        if (hasCode(error, "not_found", "forbidden", "unauthenticated")) throw error;
      });
    }
    hidden.abort();
    await pause;
  }
}

/** Reads a try's log. After a lost connection it goes on from the byte that it had reached. */
export function useLog({ params, try: tryNumber, offset }: Wanted): { log?: Log; error?: Error } {
  const { run_id, task_id, map_index } = params;
  const [state, setState] = useState<{ log?: Log; error?: Error }>({});
  useEffect(() => {
    const left = new AbortController();
    let latest: Log | undefined;
    let redraw: ReturnType<typeof setTimeout> | undefined;
    const show = (log: Log): void => {
      if (left.signal.aborted) return;
      if (!latest) setState({ log });
      latest = log;
      redraw ??= setTimeout(() => {
        redraw = undefined;
        setState({ log: latest });
      }, REDRAW_MS);
    };
    read({ params: { run_id, task_id, map_index }, try: tryNumber, offset }, left.signal, show).catch(
      (error: Error) => {
        if (!left.signal.aborted) setState({ error });
      },
    );
    return () => {
      left.abort();
      clearTimeout(redraw);
      setState({});
    };
  }, [run_id, task_id, map_index, tryNumber, offset]);
  return state;
}
