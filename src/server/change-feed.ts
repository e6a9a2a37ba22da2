import { setTimeout as sleep } from "node:timers/promises";
import type { LiveRun } from "../engine/live-run.js";
import type { RunState } from "../model/states.js";
import type { Service } from "../service/service.js";
import type { Change } from "./contract/system.js";

const BETWEEN_EVENTS_MS = 500;
/** Proxies drop a connection that is silent for a minute or so. */
const HEARTBEAT_MS = 25_000;
const LOOK_EVERY_MS = 1000;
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

/** Tells readers what to read again. With no reader it does nothing, and has no timer. */
export class ChangeFeed {
  private readonly backlogs = new Set<Backlog>();
  private readonly lastStates = new WeakMap<LiveRun, RunState>();
  private isLooking = false;

  constructor(private readonly service: Service) {
    service.onLeader(({ engine }) => engine.observe((run) => this.runChanged(run)));
    service.onTrouble(() => this.note());
    service.catalog.onChange((changed) => {
      for (const { dagId } of changed) this.note(dagId);
    });
  }

  /** With no id, anything may have changed. */
  note(dagId?: string, runId?: string): void {
    for (const backlog of this.backlogs) backlog.note(dagId, runId);
  }

  /** Undefined is a heartbeat. */
  async *changes(signal: AbortSignal): AsyncGenerator<Change | undefined> {
    const backlog = new Backlog();
    const wake = (): void => backlog.wake?.();
    this.backlogs.add(backlog);
    signal.addEventListener("abort", wake);
    try {
      while (!signal.aborted) {
        if (!this.service.leader) void this.lookAtStore();
        if (backlog.isEmpty) yield undefined;
        else yield { ...backlog.take(), trouble: this.service.trouble ?? null };
        await sleep(BETWEEN_EVENTS_MS, undefined, { signal });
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

  /** A server that does not lead hears nothing from the engine, and so has to look. */
  private async lookAtStore(): Promise<void> {
    if (this.isLooking) return;
    this.isLooking = true;
    const { history } = this.service.store;
    for (let seen: string | undefined; this.backlogs.size > 0 && !this.service.leader; ) {
      try {
        const open = await history.countOpenRuns();
        const state = JSON.stringify([await history.lastSerial(), open]);
        if (open.running > 0 || state !== seen) this.note();
        seen = state;
      } catch {
        seen = undefined;
      }
      await sleep(LOOK_EVERY_MS, undefined, { ref: false });
    }
    this.isLooking = false;
  }
}
