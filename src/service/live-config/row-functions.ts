import { statSync } from "node:fs";
import { type Project, syncSource } from "../../compile/index.js";
import { placeAt } from "../../compile/yaml/index.js";
import type { Clock } from "../../engine/clock.js";
import { describeCallable } from "../../model/arg.js";
import type { SourceStatus } from "../../model/config-status.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { statsOf } from "./fingerprints.js";
import type { FoundSource } from "./workshop.js";

interface Entry {
  source: FoundSource;
  /** The code that was last called. */
  code: string;
  fetchedAt: number | undefined;
  call?: Promise<void>;
  failure?: { readonly error: Diagnostic; readonly at: number; readonly times: number };
}

const CALLS_AT_ONCE = 4;
const FIRST_RETRY_MS = 10_000;
const LONGEST_RETRY_MS = 600_000;

/** Calls each function that gives rows, in a child process: when its snapshot is due, or its file has changed. */
export class RowFunctions {
  private entries = new Map<string, Entry>();
  private readonly calls = new Set<Promise<void>>();
  private readonly stopping = new AbortController();
  private cancelAlarm = (): void => {};

  constructor(
    private readonly project: Project,
    private readonly python: string,
    private readonly clock: Clock,
    private readonly onResult: () => void,
  ) {}

  follow(sources: readonly FoundSource[]): void {
    const before = this.entries;
    this.entries = new Map();
    for (const source of sources) {
      // Templates that share a snapshot get the shortest of their intervals.
      const other = this.entries.get(source.snapshot)?.source;
      if (other && (other.refreshSeconds ?? Infinity) <= (source.refreshSeconds ?? Infinity)) continue;
      const entry = before.get(source.snapshot) ?? { source, code: source.code, fetchedAt: undefined };
      entry.source = source;
      this.entries.set(source.snapshot, entry);
    }
    for (const entry of this.entries.values()) this.noteSnapshot(entry);
    this.callDue();
  }

  statuses(): SourceStatus[] {
    return Array.from(this.entries.values(), (entry) => ({
      ...entry.source.at,
      call: describeCallable(entry.source.callable),
      refreshSeconds: entry.source.refreshSeconds,
      fetchedAt: entry.fetchedAt,
      nextAt: dueAt(entry) || undefined,
      error: entry.failure?.error.message,
    }));
  }

  errors(): Diagnostic[] {
    return [...this.entries.values()].flatMap(({ source, failure }) =>
      failure ? { ...failure.error, ...source.at } : [],
    );
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.cancelAlarm();
    await Promise.all(this.calls);
  }

  /** `dagfleet sync` may have saved one too. */
  private noteSnapshot(entry: Entry): void {
    const fetchedAt = statsOf(entry.source.snapshot, statSync)?.mtimeMs;
    if (fetchedAt !== undefined && fetchedAt !== entry.fetchedAt) entry.failure = undefined;
    entry.fetchedAt = fetchedAt;
  }

  private callDue(): void {
    this.cancelAlarm();
    if (this.stopping.signal.aborted) return;
    let next = Infinity;
    const idle = [...this.entries.values()].filter(({ call }) => !call);
    const waiting = idle
      .map((entry) => ({ entry, due: dueAt(entry) ?? Infinity }))
      .sort((a, b) => a.due - b.due);
    for (const { entry, due } of waiting) {
      if (due > this.clock.now()) next = Math.min(next, due);
      else if (this.calls.size < CALLS_AT_ONCE) this.start(entry);
    }
    if (next < Infinity) this.cancelAlarm = this.clock.setAlarm(next, () => this.callDue());
  }

  private start(entry: Entry): void {
    const { source } = entry;
    const placed = { ...source, at: placeAt(source.at) };
    const call = syncSource(placed, this.project, this.python, this.stopping.signal).then((result) => {
      const times = (entry.failure?.times ?? 0) + 1;
      this.noteSnapshot(entry);
      entry.failure =
        result.state === "failed" ? { error: result.error, at: this.clock.now(), times } : undefined;
      entry.code = source.code;
      entry.call = undefined;
      this.calls.delete(call);
      this.onResult();
      this.callDue();
    });
    entry.call = call;
    this.calls.add(call);
  }
}

/** 0 is at once, and undefined is never. */
function dueAt({ source, code, fetchedAt, failure }: Entry): number | undefined {
  const interval = (source.refreshSeconds ?? Infinity) * 1000;
  if (code !== source.code) return 0;
  if (failure)
    return failure.at + Math.min(interval, FIRST_RETRY_MS * 2 ** (failure.times - 1), LONGEST_RETRY_MS);
  if (fetchedAt === undefined) return 0;
  return interval === Infinity ? undefined : fetchedAt + interval;
}
