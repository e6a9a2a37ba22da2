import { instanceName, type TaskRecord } from "../../model/records.js";
import type { Progress, ProgressSource } from "./progress.js";
import { formatCount, formatDuration, printable, shownId } from "./text.js";

const COUNTS_EVERY_MS = 5000;
/** Past this many lines about one task, only its counts are given. */
const LINES_PER_TASK = 20;

/** A line as each task ends or is to be retried, and the counts of large stages now and then. */
export function showLines(source: ProgressSource): Progress {
  let announced = source.runCount > 1;
  const linesByTask = new Map<string, number>();
  const lastCounts = new Map<string, string>();
  const write = (lines: string[]): void => {
    if (lines.length === 0) return;
    const time = new Date().toISOString().slice(11, 19);
    process.stderr.write(lines.map((line) => `${time} ${line}\n`).join(""));
  };

  const stopObserving = source.onChange((run, tasks) => {
    const lines: string[] = [];
    if (!announced) lines.push(`${run.dagId}: run ${run.id}`);
    announced = true;
    for (const task of tasks) {
      if (task.state === "pending" || task.state === "running") continue;
      const kind = `${task.error === null} ${task.taskId}`;
      const count = linesByTask.get(kind) ?? 0;
      if (count >= LINES_PER_TASK) continue;
      linesByTask.set(kind, count + 1);
      lines.push(`${source.runCount > 1 ? `${run.dagId} ` : ""}${describeTask(task)}`);
    }
    write(lines);
  });

  const timer = setInterval(() => {
    const lines: string[] = [];
    for (const [id, { total, ended, running, tally }] of source.stages()) {
      const counts = `${shownId(id)}: ${formatCount(ended)} of ${formatCount(total)} ended, ${tally.failed} failed, ${running} running`;
      if (total > LINES_PER_TASK && lastCounts.get(id) !== counts) lines.push(counts);
      lastCounts.set(id, counts);
    }
    write(lines);
  }, COUNTS_EVERY_MS);

  return {
    stop() {
      stopObserving();
      clearInterval(timer);
    },
  };
}

export function describeTask(task: TaskRecord): string {
  const { state, error, notBefore, startedAt, endedAt } = task;
  let timing = "";
  if (endedAt !== null && notBefore !== null) timing = `, again in ${formatDuration(notBefore - endedAt)}`;
  else if (endedAt !== null && startedAt !== null) timing = ` in ${formatDuration(endedAt - startedAt)}`;
  const name = instanceName({ ...task, taskId: shownId(task.taskId) });
  return printable(`${name} ${state}${timing}${error === null ? "" : `: ${error}`}`);
}
