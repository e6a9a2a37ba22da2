import { Heap } from "heap-js";
import type { LiveRun } from "./live-run.js";

interface Line {
  active: number;
  readonly waiting: Heap<LiveRun>;
}

/** `max_active_runs`: a DAG's runs start oldest first, as others of the same DAG end. */
export class Admission {
  private readonly lines = new Map<string, Line>();
  private readonly stirred = new Set<string>();

  add(run: LiveRun): void {
    const line = this.lines.get(run.dag.id) ?? { active: 0, waiting: new Heap<LiveRun>(oldestFirst) };
    this.lines.set(run.dag.id, line);
    line.waiting.push(run);
    this.stirred.add(run.dag.id);
  }

  /** For a run that has ended, whether or not it ever started. */
  remove(run: LiveRun): void {
    const line = this.lines.get(run.dag.id) as Line;
    if (run.machine) line.active--;
    else line.waiting.remove(run, (a, b) => a === b);
    if (line.active === 0 && line.waiting.length === 0) this.lines.delete(run.dag.id);
    else this.stirred.add(run.dag.id);
  }

  /** The runs that may start now. */
  take(): LiveRun[] {
    const admitted: LiveRun[] = [];
    for (const dagId of this.stirred) {
      const line = this.lines.get(dagId);
      while (line && line.active < (line.waiting.peek()?.dag.maxActiveRuns ?? 0)) {
        line.active++;
        admitted.push(line.waiting.pop() as LiveRun);
      }
    }
    this.stirred.clear();
    return admitted;
  }
}

/** A run that was under way when its engine stopped keeps its place. */
function oldestFirst({ record: a }: LiveRun, { record: b }: LiveRun): number {
  return (
    Number(b.state === "running") - Number(a.state === "running") ||
    a.logicalDate - b.logicalDate ||
    a.serial - b.serial
  );
}
