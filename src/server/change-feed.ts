import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "../engine/engine.js";
import type { LiveRun } from "../engine/live-run.js";
import type { RunState } from "../model/states.js";
import type { Service } from "../service/service.js";
import type { Change } from "./contract/system.js";

const BETWEEN_EVENTS_MS = 500;
/** Proxies drop a connection that is silent for a minute or so. */
const HEARTBEAT_MS = 25_000;
const MOST_NAMED = 100;

/** What one reader has yet to be told. However much happens, or however slowly it reads, this stays small. */
class Backlog {
  private all = true;
  private readonly dags = new Set<string>();
  private readonly runs = new Set<string>();
  wake: (() => void) | undefined;

  get isEmpty(): boolean {
    return !this.all && this.dags.size + this.runs.size === 0;
  }

  /** With no id, anything may have changed. */
  note(dagId?: string, runId?: string): void {
    if (this.all) return;
    if (dagId !== undefined) this.dags.add(dagId);
    if (runId !== undefined) this.runs.add(runId);
    this.all = (dagId ?? runId) === undefined || Math.max(this.dags.size, this.runs.size) > MOST_NAMED;
    this.wake?.();
  }

  take(): Omit<Change, "trouble"> {
    const { all, dags, runs } = this;
    const change = { all, dags: all ? [] : [...dags], runs: all ? [] : [...runs] };
    this.all = false;
    dags.clear();
    runs.clear();
    return change;
  }
}

/** Tells readers what to read again. With no reader and no shared database it does nothing, and has no timer. */
export class ChangeFeed {
  private readonly backlogs = new Set<Backlog>();
  private readonly lastStates = new WeakMap<LiveRun, RunState>();

  constructor(private readonly service: Service) {
    service.onLeader(({ engine }) => {
      this.note();
      engine.observe((run) => this.runChanged(run));
      // It ends with the engine.
      if (service.store.isShared) this.tellStandbys(engine).catch(() => {});
    });
    service.onTrouble(() => this.note());
    service.catalog.onChange((changed) => {
      for (const { dagId } of changed) this.note(dagId);
    });
  }

  /** With no id, anything may have changed. */
  note(dagId?: string, runId?: string): void {
    for (const backlog of this.backlogs) backlog.note(dagId, runId);
  }

  /** Takes in what the leader has told the standbys. */
  hear(news: string): void {
    if (this.service.leader) return;
    const { all, dags, runs }: Change = JSON.parse(news);
    if (all) this.note();
    for (const id of dags) this.note(id);
    for (const id of runs) this.note(undefined, id);
  }

  /** Undefined is a heartbeat. */
  async *changes(signal: AbortSignal, betweenMs = BETWEEN_EVENTS_MS): AsyncGenerator<Change | undefined> {
    const backlog = new Backlog();
    const wake = (): void => backlog.wake?.();
    this.backlogs.add(backlog);
    signal.addEventListener("abort", wake);
    try {
      while (!signal.aborted) {
        if (backlog.isEmpty) yield undefined;
        else yield { ...backlog.take(), trouble: this.service.trouble ?? null };
        await sleep(betweenMs, undefined, { signal });
        if (!backlog.isEmpty) continue;
        let heartbeat: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => {
          backlog.wake = resolve;
          heartbeat = setTimeout(resolve, HEARTBEAT_MS);
        });
        clearTimeout(heartbeat);
        backlog.wake = undefined;
      }
    } finally {
      this.backlogs.delete(backlog);
    }
  }

  private runChanged(run: LiveRun): void {
    if (this.backlogs.size === 0) return;
    const { id, dagId, state } = run.record;
    const isNews = this.lastStates.get(run) !== state;
    if (isNews) this.lastStates.set(run, state);
    this.note(isNews ? dagId : undefined, id);
  }

  /** Standbys hear nothing from the engine, so the leader is a reader on their behalf. */
  private async tellStandbys({ store, failure }: Engine): Promise<void> {
    const ended = new AbortController();
    failure.catch(() => ended.abort());
    for await (const change of this.changes(ended.signal, BETWEEN_EVENTS_MS / 2)) {
      if (change) await store.bell.ring(JSON.stringify({ ...change, trouble: null }));
    }
  }
}
