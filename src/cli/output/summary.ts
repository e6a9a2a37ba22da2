import { isDeepStrictEqual } from "node:util";
import { partId } from "../../model/dag.js";
import { TASK_STATES } from "../../model/states.js";
import type { FailureGroup, RunReport, StateCounts } from "../../project/run-report.js";
import {
  formatCount,
  formatDuration,
  type Paint,
  plural,
  printable,
  STATE_STYLES,
  shellWord,
} from "./text.js";

const SHOWN_TASKS = 40;
const SHOWN_FAILURES = 50;
const SHOWN_KEYS = 50;

export interface SummaryOptions {
  readonly paint: Paint;
  /** Hold nothing back. */
  readonly all?: boolean;
  /** Flags that a suggested command needs in order to find the same project. */
  readonly flags: string;
}

export function describeCounts(counts: StateCounts, paint: Paint): string {
  const states = TASK_STATES.filter((state) => counts[state]).toSorted(
    (a, b) => Number(b === "success") - Number(a === "success"),
  );
  const isSingle = states.length === 1 && Object.values(counts).every((count) => count <= 1);
  return states
    .map((state) =>
      paint(STATE_STYLES[state], isSingle ? state : `${formatCount(counts[state] ?? 0)} ${state}`),
    )
    .join(", ");
}

export function headline({ run }: RunReport, paint: Paint): string {
  const took =
    run.startedAt !== null && run.endedAt !== null
      ? ` in ${formatDuration(run.endedAt - run.startedAt)}`
      : "";
  const cause = run.error === null ? "" : `: ${printable(run.error)}`;
  return `${paint("bold", run.dagId)}  ${paint(STATE_STYLES[run.state], run.state)}${took}${cause}  ${paint("dim", `run ${run.id}`)}`;
}

/** A line for each task, and for the lanes of each group. */
export async function stateLines(report: RunReport, { paint, all }: SummaryOptions): Promise<string[]> {
  const { tasks, lanes } = await report.counts();
  const laneRows = [...lanes].flatMap(([id, counts]) => {
    const name = partId(id);
    const addsNothing = Object.keys(counts).length === 0 || isDeepStrictEqual(counts, tasks.get(name));
    return addsNothing ? [] : [[`${name} (lanes)`, counts] as const];
  });
  const rows = [...tasks, ...laneRows];
  const isPlainSuccess = (counts: StateCounts): boolean => Object.keys(counts).join() === "success";
  const shown =
    all || rows.length <= SHOWN_TASKS ? rows : rows.filter(([, counts]) => !isPlainSuccess(counts));
  const width = shown.reduce((widest, [id]) => Math.max(widest, id.length), 0);
  const lines = shown.map(([id, counts]) => `  ${id.padEnd(width)}  ${describeCounts(counts, paint)}`);
  if (shown.length < rows.length) lines.push(`  ${plural(rows.length - shown.length, "task")} succeeded`);
  return lines;
}

/** Each cause of failure with the keys that it struck, and what to do next. */
export async function failureLines(
  report: RunReport,
  { paint, all, flags }: SummaryOptions,
): Promise<string[]> {
  const groups = await report.failures(all ? Infinity : SHOWN_KEYS);
  const shown = all ? groups : groups.slice(0, SHOWN_FAILURES);
  const lines = shown.flatMap((group) => describeFailure(group, paint));
  const { id } = report.run;
  if (
    shown.length < groups.length ||
    shown.some(({ where, count }) => where.length > 0 && where.length < count)
  ) {
    const more =
      shown.length < groups.length ? `${plural(groups.length - shown.length, "more error")}; ` : "";
    lines.push(paint("dim", `  ${more}to list all: dagfleet status ${id} --all${flags}`));
  }
  const example = groups.find((group) => group.example?.tries)?.example;
  if (example) {
    const index = example.mapIndex < 0 ? "" : ` --index ${example.mapIndex}`;
    lines.push(
      paint("dim", `  to read a log: dagfleet logs ${id} ${shellWord(example.taskId)}${index}${flags}`),
    );
  }
  if (report.run.endedAt !== null && (groups.length > 0 || report.run.error !== null)) {
    lines.push(paint("dim", `  to try again:  dagfleet retry ${id}${flags}`));
  }
  return lines;
}

function describeFailure({ id, error, count, where }: FailureGroup, paint: Paint): string[] {
  const label = paint("red", "failed");
  const name = partId(id);
  if (count === 1)
    return [`  ${label} ${name}${where[0] ? ` [${printable(where[0])}]` : ""}: ${printable(error)}`];
  const more = count > where.length ? `, and ${formatCount(count - where.length)} more` : "";
  return [
    `  ${label} ${name} (${formatCount(count)}): ${printable(error)}`,
    `    ${where.map(printable).join(", ")}${more}`,
  ];
}
