import { setTimeout as sleep } from "node:timers/promises";
import { StageProgress } from "../core/run/progress.js";
import { findRun } from "../engine/stored-runs.js";
import type { RunRecord } from "../model/records.js";
import { FINAL_STATES } from "../model/states.js";
import { RunReport, total } from "../project/run-report.js";
import type { Store } from "../store/store.js";
import type { ProgressSource } from "./output/progress.js";

const LOOK_EVERY_MS = 50;
/** Counting a large run is slow, so at most this share of the time goes to it. */
const COUNTING_SHARE = 0.1;

/** Follows runs that another process drives, by looking at the store. */
export class ServerRuns implements ProgressSource {
  private records: RunRecord[] = [];
  private counted = new Map<string, StageProgress>();
  private nextCount = Infinity;

  constructor(
    private readonly store: Store,
    readonly runCount: number,
  ) {}

  runs(): readonly RunRecord[] {
    return this.records;
  }

  stages(): Map<string, StageProgress> {
    if (this.nextCount === Infinity) this.nextCount = 0;
    return this.counted;
  }

  onChange(): () => void {
    return () => {};
  }

  /** `meanwhile` is called at each look that finds a run unfinished. */
  async whenEnded(ids: readonly string[], meanwhile: () => Promise<void>): Promise<RunRecord[]> {
    for (const id of ids) this.records.push(await findRun(this.store, id));
    while (this.records.some(({ endedAt }) => endedAt === null)) {
      await meanwhile();
      if (Date.now() >= this.nextCount) await this.count();
      await sleep(LOOK_EVERY_MS);
      const open = new Set((await this.store.runs.unfinished()).map(({ id }) => id));
      for (const [index, { id, endedAt }] of this.records.entries()) {
        if (endedAt === null && !open.has(id)) this.records[index] = await findRun(this.store, id);
      }
    }
    return this.records;
  }

  private async count(): Promise<void> {
    const began = Date.now();
    const stages = new Map<string, StageProgress>();
    for (const run of this.records) {
      for (const [id, counts] of (await (await RunReport.of(this.store, run)).counts()).tasks) {
        const stage = stages.get(id) ?? new StageProgress();
        stages.set(id, stage);
        stage.total += total(counts);
        stage.running += counts.running ?? 0;
        for (const state of FINAL_STATES) stage.count(state, counts[state] ?? 0);
      }
    }
    this.counted = stages;
    this.nextCount = began + (Date.now() - began) / COUNTING_SHARE;
  }
}
