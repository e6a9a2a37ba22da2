import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { chartOf } from "./chart.js";
import { mergeResults, type Result } from "./results.js";
import { tableOf } from "./table.js";

const FIGURES = /(<!-- figures:start -->\n)[\s\S]*(<!-- figures:end -->)/;

/** Redraws the table and the chart from `performance.jsonl`, after merging the fresh results into it. */
export function publish(docs: string, fresh: readonly Result[], order: readonly string[]): void {
  const file = (extension: string): string => path.join(docs, `performance.${extension}`);
  const page = readFileSync(file("md"), "utf8");
  if (!FIGURES.test(page))
    throw new Error(`${file("md")} has lost its figures:start and figures:end comments`);
  const lines = existsSync(file("jsonl")) ? readFileSync(file("jsonl"), "utf8").split("\n") : [];
  const kept = lines.filter(Boolean).map((line): Result => JSON.parse(line));
  const results = mergeResults(kept, fresh, order);
  if (results.length === 0) return;
  const figures = `\n![dagfleet's lead over each peer](performance.svg)\n\n${tableOf(results)}\n\n`;
  writeFileSync(file("jsonl"), results.map((result) => `${JSON.stringify(result)}\n`).join(""));
  writeFileSync(file("svg"), chartOf(results));
  writeFileSync(
    file("md"),
    page.replace(FIGURES, (_, start, end) => start + figures + end),
  );
}
