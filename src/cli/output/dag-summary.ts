import type { CompiledDag } from "../../compile/index.js";
import { describeSchedule } from "../../core/timetable/describe.js";
import type { Dag, LaneGroup, Task } from "../../model/dag.js";
import { describeArg, describeDate, describeSeconds } from "../../project/describe-values.js";
import { clipped, fileAndLine, inColumns, someOf } from "./layout.js";
import { describeLanes, describeMapping, describeWork, outlineOf, type Part } from "./outline.js";
import { type Paint, plural, printable } from "./text.js";

type Fact = string | false | undefined;

export function summaryLines({ dag, position, rowPosition }: CompiledDag, paint: Paint): string[] {
  const { fleet, runTimeoutSeconds, startDate, endDate } = dag;
  const facts: Record<string, Fact> = {
    about: dag.description,
    fleet: fleet?.template,
    row: fleet && rowPosition && `${fileAndLine(rowPosition)}  ${describeArg(fleet.row)}`,
    schedule: listed([
      describeSchedule(dag.schedule),
      startDate && `from ${describeDate(startDate)}`,
      endDate && `until ${describeDate(endDate)}`,
      dag.catchup && "catches up",
    ]),
    limits: listed([
      `${plural(dag.maxActiveRuns, "run")} at once`,
      `${plural(dag.maxActiveTasks, "task")} at once in each`,
      runTimeoutSeconds !== undefined && `times out after ${describeSeconds(runTimeoutSeconds)}`,
      dag.failFast && "stops at the first failure",
    ]),
    tags: dag.tags.join(", "),
    params: listed(
      dag.params.map((param) =>
        param.default === undefined
          ? `${param.name} (required)`
          : `${param.name} = ${describeArg(param.default)}`,
      ),
    ),
  };
  const rows = Object.entries(facts).flatMap(([name, text]) =>
    text ? [`  ${paint("dim", name.padEnd(8))}  ${clipped(text, 400)}`] : [],
  );
  return [`${paint("bold", dag.id)}  ${paint("dim", fileAndLine(position))}`, ...rows];
}

export function taskTree(dag: Dag, paint: Paint): string[] {
  const rows: string[][] = [];
  const visit = (parts: readonly Part[], indent: string): void => {
    const names = new Map(parts.map(({ id, name }) => [id, name]));
    for (const part of parts) {
      const isLast = part === parts.at(-1);
      const { task, lanes, upstream } = part;
      const { triggerRule } = lanes ?? task ?? {};
      const before = upstream.map((id) => names.get(id) ?? id);
      const notes = listed(
        [
          before.length > 0 && `after ${someOf(before, 4)}`,
          triggerRule !== "all_success" && triggerRule,
          ...(lanes ? laneFacts(lanes, task !== undefined) : []),
          ...(task ? taskFacts(task) : []),
        ],
        "; ",
      );
      const work = task ? describeWork(task) : lanes ? describeLanes(lanes) : "";
      rows.push([
        `${indent}${isLast ? "└─" : "├─"} ${part.name}`,
        clipped(work, 48),
        notes && paint("dim", printable(notes)),
      ]);
      visit(part.parts, `${indent}${isLast ? "   " : "│  "}`);
    }
  };
  visit(outlineOf(dag), "");
  return [plural(dag.tasks.length, "task"), ...inColumns(rows)];
}

function laneFacts(lanes: LaneGroup, isOnTask: boolean): Fact[] {
  const tolerated = lanes.tolerateFailures;
  return [
    isOnTask && clipped(describeLanes(lanes), 60),
    `${lanes.maxActive} at once`,
    "percent" in tolerated
      ? `${tolerated.percent}% may fail`
      : tolerated.count > 0 && `${tolerated.count} may fail`,
  ];
}

function taskFacts(task: Task): Fact[] {
  const { retries, timeoutSeconds, pool, rateLimit } = task;
  return [
    describeMapping(task),
    !!retries && plural(retries, "retry", "retries"),
    timeoutSeconds !== undefined && `timeout ${describeSeconds(timeoutSeconds)}`,
    pool && `pool ${pool}`,
    rateLimit && `rate ${rateLimit}`,
  ];
}

function listed(facts: readonly Fact[], separator = ", "): string {
  return facts.filter(Boolean).join(separator);
}
