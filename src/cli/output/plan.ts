import type { Dag } from "../../model/dag.js";
import { groupBy } from "../../project/group-by.js";
import type { Change, Plan } from "../../project/plan/index.js";
import { type Theme, themesOf } from "../../project/plan/themes.js";
import { clipped, someOf } from "./layout.js";
import { formatCount, type Paint, plural, printable } from "./text.js";

export interface PlanOptions {
  readonly paint: Paint;
  readonly all?: boolean;
}

const MARKS = {
  added: ["green", "+"],
  changed: ["yellow", "~"],
  removed: ["red", "-"],
  broken: ["red", "!"],
} as const;
const MOST_NAMES = 8;
const MOST_VALUES = 5;
const MOST_ITEMS = 40;
const LONGEST_VALUE = 100;

export function planLines(plan: Plan, options: PlanOptions): string[] {
  const { paint, all } = options;
  const mark = (kind: keyof typeof MARKS): string => paint(MARKS[kind][0], MARKS[kind][1]);
  const atMost = (items: readonly string[][], indent = ""): string[] => {
    if (all || items.length <= MOST_ITEMS) return items.flat();
    const more = `${indent}and ${formatCount(items.length - MOST_ITEMS)} more (--all)`;
    return [...items.slice(0, MOST_ITEMS).flat(), paint("dim", more)];
  };
  const listed = (kind: "added" | "removed" | "broken", note = ""): string[] =>
    atMost(
      groupBy(plan[kind], ({ fleet, id }) => fleet?.template ?? id).map((dags) => [
        `${mark(kind)} ${nameDags(dags, options)}${note}`,
      ]),
    );
  const kept = [...plan.changed.map(({ dag }) => dag), ...plan.unchanged];
  const fleets = groupBy(kept, ({ fleet }) => [fleet?.template]);
  const sizes = new Map(fleets.map((dags) => [dags[0].fleet?.template, dags.length]));
  const themeLines = ({ dags, changes }: Theme): string[] => {
    const template = dags[0]?.fleet?.template;
    const isWhole = template !== undefined && dags.length > 1 && dags.length === sizes.get(template);
    const name =
      isWhole && !all
        ? `${paint("bold", printable(template))}: all ${plural(dags.length, "DAG")}`
        : nameDags(dags, options);
    const lines = changes.map((change) => {
      const example = change.varies ? paint("dim", ` (in ${dags[0]?.id}; it varies by row)`) : "";
      return [`    ${mark(change.kind)} ${describeChange(change, all)}${example}`];
    });
    return [`${mark("changed")} ${name}`, ...atMost(lines, "    ")];
  };
  const lines = [
    ...listed("added"),
    ...atMost(themesOf(plan.changed, all ? Infinity : MOST_VALUES).map(themeLines)),
    ...listed("removed"),
    ...listed("broken", ": has errors, and stays as it was"),
  ];
  return [...lines, ...(lines.length > 0 ? [""] : []), totals(plan)];
}

function nameDags(dags: readonly Dag[], { paint, all }: PlanOptions): string {
  const ids = dags.map(({ id }) => id);
  const names = paint("bold", someOf(ids, all ? Infinity : MOST_NAMES));
  const template = dags[0]?.fleet?.template;
  if (template === undefined || ids.length <= MOST_VALUES) return names;
  return `${paint("bold", printable(template))}: ${plural(ids.length, "DAG")} (${someOf(ids, all ? Infinity : MOST_NAMES)})`;
}

function describeChange({ task, group, key, row, before, after }: Change, whole = false): string {
  const subject = task !== undefined ? `task ${task}` : group !== undefined ? `group ${group}` : undefined;
  const name = printable([subject, row === undefined ? key : `row ${row}`].filter(Boolean).join(", "));
  const values = [before, after].filter((value) => value !== undefined);
  if (values.length === 0 || (values.length === 1 && values[0] === row)) return name;
  return `${name}: ${(whole ? values.map(printable) : aroundDifference(values)).join(" → ")}`;
}

/** Long values are cut so that the place where they start to differ shows. */
function aroundDifference(values: readonly string[]): string[] {
  const [one = "", other = ""] = values;
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  const isLong = values.some((value) => value.length > LONGEST_VALUE);
  const start = isLong && same > LONGEST_VALUE / 2 ? same - LONGEST_VALUE / 4 : 0;
  return values.map((value) => `${start > 0 ? "…" : ""}${clipped(value.slice(start), LONGEST_VALUE)}`);
}

function totals({ added, changed, removed, broken, unchanged }: Plan): string {
  if (added.length + changed.length + removed.length + broken.length === 0) {
    return `No changes to ${plural(unchanged.length, "DAG")}.`;
  }
  const counts = Object.entries({ added, changed, removed, ...(broken.length > 0 && { broken }), unchanged });
  return `${counts.map(([name, dags]) => `${formatCount(dags.length)} ${name}`).join(", ")}.`;
}

export function planJson({ added, changed, removed, broken, unchanged }: Plan): object {
  const entry = ({ id, fleet }: Dag): object => ({ dag_id: id, fleet: fleet?.template });
  return {
    added: added.map(entry),
    changed: changed.map(({ dag, changes }) => ({ ...entry(dag), changes })),
    removed: removed.map(entry),
    broken: broken.map(entry),
    unchanged: unchanged.length,
  };
}
