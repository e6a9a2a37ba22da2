import { runsFrom } from "../../core/timetable/index.js";
import type { LiveRun } from "../../engine/live-run.js";
import type { Timer, Timers } from "../../engine/timers.js";
import type { Alert } from "../../model/alert.js";
import type { Dag } from "../../model/dag.js";
import type { RunDates } from "../../model/records.js";
import type { ScheduleWatcher } from "../scheduler.js";

/** How long a due run may wait for `max_active_runs`, for a DAG with no `late_after`. */
const HELD_SECONDS = 15 * 60;

export interface LatenessParts {
  readonly timers: Timers;
  /** A timer has been added. */
  wake(): void;
  /** When this server began to lead. Times before it that are still to run are being caught up, not late. */
  readonly since: number;
  readonly lateAfterSeconds: number | undefined;
  raise(dag: Dag, alert: Pick<Alert, "kind" | "reason" | "runId">): void;
}

/** Notices runs that are late, and times that a schedule passed over. */
export class Lateness implements ScheduleWatcher {
  private readonly unfinished = new Map<string, Timer>();
  private readonly unstarted = new Map<string, Timer>();

  constructor(private readonly parts: LatenessParts) {}

  noteRun({ dag, record, hasEnded }: LiveRun): void {
    const { timers, raise } = this.parts;
    if (hasEnded) {
      const timer = this.unfinished.get(record.id);
      if (timer) timers.cancel(timer);
      this.unfinished.delete(record.id);
      return;
    }
    const seconds = dag.lateAfterSeconds ?? this.parts.lateAfterSeconds;
    if (seconds === undefined || record.type === "backfill" || this.unfinished.has(record.id)) return;
    const reason = `not finished ${seconds} s after it was due`;
    const deadline = Math.max(record.runAfter, record.createdAt) + seconds * 1000;
    this.unfinished.set(
      record.id,
      timers.add(deadline, () => raise(dag, { kind: "late", runId: record.id, reason })),
    );
    this.parts.wake();
  }

  held(dag: Dag, due: RunDates): void {
    const { timers, raise, since, lateAfterSeconds } = this.parts;
    if (due.runAfter < since || this.unstarted.has(dag.id)) return;
    const seconds = dag.lateAfterSeconds ?? lateAfterSeconds ?? HELD_SECONDS;
    const reason = `the run due at ${iso(due.runAfter)} has not started: max_active_runs is reached`;
    this.unstarted.set(
      dag.id,
      timers.add(due.runAfter + seconds * 1000, () => raise(dag, { kind: "late", reason })),
    );
    this.parts.wake();
  }

  released(dagId: string): void {
    const timer = this.unstarted.get(dagId);
    if (timer) this.parts.timers.cancel(timer);
    this.unstarted.delete(dagId);
  }

  created(dag: Dag, run: RunDates, last: RunDates): void {
    if (dag.catchup || dag.schedule.kind === "continuous") return;
    // A period that starts late has only shifted. A time is lost once the one after it has come too.
    const [first, second] = runsFrom(dag, last.runAfter + 1, run.runAfter, last);
    if (!first || !second || second.runAfter > run.runAfter) return;
    const reason = `no run was made for the times from ${iso(first.runAfter)} until ${iso(run.runAfter)}, and catchup is off`;
    this.parts.raise(dag, { kind: "missed", reason });
  }
}

function iso(time: number): string {
  return new Date(time).toISOString().replace(".000", "");
}
