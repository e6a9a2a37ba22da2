import { Heap } from "heap-js";
import type { LiveRun } from "./live-run.js";

interface Line {
  readonly active: Set<LiveRun>;
  readonly waiting: Heap<LiveRun>;
  backfills: number;
}

/** `max_active_runs`: a DAG's runs start oldest first, as others of the same DAG end. */
export class Admission {
  private readonly lines = new Map<string, Line>();
  private readonly stirred = new Set<string>();

  add(run: LiveRun): void {
    const line = this.lines.get(run.dag.id) ?? { active: new Set(), waiting: new Heap(inTurn), backfills: 0 };
    this.lines.set(run.dag.id, line);
    line.waiting.push(run);
    if (run.record.type === "backfill") line.backfills++;
    this.stirred.add(run.dag.id);
  }

  /** For a run that has ended, whether or not it ever started. */
  remove(run: LiveRun): void {
    const line = this.lines.get(run.dag.id) as Line;
    if (!line.active.delete(run)) line.waiting.remove(run, (a, b) => a === b);
    if (run.record.type === "backfill") line.backfills--;
    if (line.active.size === 0 && line.waiting.length === 0) this.lines.delete(run.dag.id);
    else this.stirred.add(run.dag.id);
  }

  /** A long backfill must not stop the schedule, so its runs are not counted. */
  openRunCount(dagId: string): number {
    const line = this.lines.get(dagId);
    return line ? line.active.size + line.waiting.length - line.backfills : 0;
  }

  /** Whether a run with an earlier date is waiting for the place that this one has. */
  keepsOutEarlier({ dag, record }: LiveRun): boolean {
    const line = this.lines.get(dag.id) as Line;
    const next = line.waiting.peek();
    return (
      next !== undefined &&
      next.record.logicalDate < record.logicalDate &&
      line.active.size >= next.dag.maxActiveRuns
    );
  }

  /** Up to `most` of the runs that may start now. */
  take(most: number): LiveRun[] {
    const admitted: LiveRun[] = [];
    for (const dagId of this.stirred) {
      const line = this.lines.get(dagId);
      while (line && line.active.size < (line.waiting.peek()?.dag.maxActiveRuns ?? 0)) {
        if (admitted.length === most) return admitted;
        const run = line.waiting.pop() as LiveRun;
        line.active.add(run);
        admitted.push(run);
      }
      this.stirred.delete(dagId);
    }
    return admitted;
  }
}

/** A run that was under way when its engine stopped keeps its place, and backfills go last if they can. */
function inTurn(a: LiveRun, b: LiveRun): number {
  const rank = ({ record, dependsOnPast }: LiveRun): number =>
    record.state === "running" ? 0 : record.type === "backfill" && !dependsOnPast ? 2 : 1;
  return (
    rank(a) - rank(b) || a.record.logicalDate - b.record.logicalDate || a.record.serial - b.record.serial
  );
}
