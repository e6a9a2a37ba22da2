import type { Conditions } from "../harness/machine.js";
import { type Figures, type Result, type Row, rounded } from "./results.js";

const HEADER = [
  "Scenario",
  "Side",
  "Work",
  "Median",
  "Range (n)",
  "MB: main / all",
  "dagfleet's lead",
  "Target",
];

/** Markdown that also reads well in a terminal. */
export function tableOf(results: readonly Result[]): string {
  const lines = results.flatMap(({ name, unit, rows }) =>
    rows.map((row, i) => [i === 0 ? name : "", row.label, row.work, ...cellsOf(row, unit)]),
  );
  const widths = HEADER.map((_, i) => Math.max(...[HEADER, ...lines].map((cells) => cells[i]?.length ?? 0)));
  const table = [HEADER, widths.map((width) => "-".repeat(width)), ...lines].map(
    (cells) => `| ${widths.map((width, i) => (cells[i] ?? "").padEnd(width)).join(" | ")} |`,
  );
  return [...table, "", ...conditionLines(results)].join("\n");
}

function cellsOf(row: Row, unit: string): string[] {
  if ("error" in row) return ["failed"];
  return [
    `${rounded(row.median)} ${unit}`,
    rangeOf(row),
    row.mainMb || row.totalMb ? [row.mainMb, row.totalMb].map((mb) => mb?.toFixed(0) ?? "–").join(" / ") : "",
    row.lead === undefined ? "" : `${rounded(row.lead)}×`,
    row.verdicts.map(({ target, met }) => `${target}: ${met ? "met" : "**missed**"}`).join("; "),
  ];
}

function rangeOf({ samples }: Figures): string {
  if (samples.length === 1) return "(1)";
  return `${rounded(Math.min(...samples))}–${rounded(Math.max(...samples))} (${samples.length})`;
}

/** One line for each run that the results come from. */
function conditionLines(results: readonly Result[]): string[] {
  const runs = new Map<string, string[]>();
  for (const { name, conditions } of results) {
    const text = describe(conditions);
    runs.set(text, [...(runs.get(text) ?? []), name]);
  }
  return [...runs].map(([text, names]) => (runs.size === 1 ? text : `- ${names.join(", ")}: ${text}`));
}

function describe({ date, hardware, loadAverage, versions }: Conditions): string {
  const software = Object.entries(versions).map(([name, version]) => `${name} ${version}`);
  return `Measured on ${date}: ${hardware}; load average ${loadAverage.toFixed(1)} at the start. ${software.join(", ")}.`;
}
