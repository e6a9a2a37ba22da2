import type { CompiledDag } from "../../compile/index.js";
import { describeSchedule } from "../../core/timetable/describe.js";
import { groupBy } from "../../project/group-by.js";
import { clipped, inColumns, someOf } from "./layout.js";
import { formatCount, type Paint, plural, printable, shortPath } from "./text.js";

const SHOWN_MEMBERS = 10;

/** On a terminal, a fleet's DAGs stand under their template. With `all`, every line is one DAG. */
export function dagTable(
  dags: readonly CompiledDag[],
  { paint, all }: { paint: Paint; all: boolean },
): string[] {
  const files = new Map<string, string>();
  const fileOf = ({ file }: CompiledDag): string => {
    if (!files.has(file)) files.set(file, printable(shortPath(file)));
    return files.get(file) ?? file;
  };
  const rows = all
    ? dags.map((compiled) => [...cellsOf(compiled), fileOf(compiled)])
    : groupBy(dags, ({ dag, file }) => [file, dag.fleet?.template ?? dag.id]).flatMap((members) => {
        const [first] = members;
        if (first.dag.fleet === undefined) return [[...cellsOf(first), fileOf(first)]];
        const size = `${plural(members.length, "DAG")} from ${fileOf(first)}`;
        return [
          [`${paint("bold", printable(first.dag.fleet.template))}  ${paint("dim", size)}`],
          ...memberRows(members, paint),
        ];
      });
  const hasTags = dags.some(({ dag }) => dag.tags.length > 0);
  const hasFiles = all || dags.some(({ dag }) => !dag.fleet);
  const [header = "", ...lines] = inColumns([
    ["DAG", "SCHEDULE", "TASKS", hasTags ? "TAGS" : "", hasFiles ? "FILE" : ""],
    ...rows,
  ]);
  return [paint("dim", header), ...lines];
}

function cellsOf({ dag }: CompiledDag, indent = ""): string[] {
  const schedule = clipped(describeSchedule(dag.schedule), 50);
  return [indent + dag.id, schedule, String(dag.tasks.length), someOf(dag.tags, 3)];
}

function memberRows(members: readonly CompiledDag[], paint: Paint): string[][] {
  const shown = members.length > SHOWN_MEMBERS + 1 ? members.slice(0, SHOWN_MEMBERS) : members;
  const rows = shown.map((member) => cellsOf(member, "  "));
  const hidden = members.length - shown.length;
  return hidden > 0 ? [...rows, [paint("dim", `  and ${formatCount(hidden)} more (--all)`)]] : rows;
}
