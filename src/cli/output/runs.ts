import type { RunRecord } from "../../model/records.js";
import { RunReport } from "../../project/run-report.js";
import type { Store } from "../../store/store.js";
import type { Invocation } from "../command.js";
import { printRunJson } from "./run-json.js";
import { failureLines, headline, type SummaryOptions, stateLines } from "./summary.js";
import { painterFor, plural, print, shellWord } from "./text.js";

const SHOWN_SUCCESSES = 30;

type Shown = Invocation & { readonly options: { readonly all?: boolean } };

export async function printRun(store: Store, run: RunRecord, invocation: Shown): Promise<void> {
  const report = await RunReport.of(store, run);
  if (invocation.options.json) {
    await printRunJson(report, store.files);
    await print("\n");
    return;
  }
  const options = summaryOptions(invocation);
  const failures = await failureLines(report, options);
  const lines = [headline(report, options.paint), ...(await stateLines(report, options))];
  await print(`${[...lines, ...(failures.length > 0 ? ["", ...failures] : [])].join("\n")}\n`);
}

/** In a large fleet only the runs with a failure get a line. */
export async function printRuns(store: Store, runs: readonly RunRecord[], invocation: Shown): Promise<void> {
  const { json } = invocation.options;
  const options = summaryOptions(invocation);
  if (json) await print("[");
  for (const [index, run] of runs.entries()) {
    const report = await RunReport.of(store, run);
    if (json) {
      await print(index === 0 ? "" : ",");
      await printRunJson(report, store.files);
      continue;
    }
    const failures = await failureLines(report, options);
    if (failures.length === 0 && runs.length > SHOWN_SUCCESSES) continue;
    await print(`${[headline(report, options.paint), ...failures].join("\n")}\n`);
  }
  const failed = runs.filter(({ state }) => state === "failed").length;
  await print(
    json ? "]\n" : `\n${plural(runs.length, "run")}: ${runs.length - failed} success, ${failed} failed\n`,
  );
}

function summaryOptions({ options }: Shown): SummaryOptions {
  const flags = (["dags", "home"] as const)
    .map((name) => (options[name] === undefined ? "" : ` --${name} ${shellWord(options[name])}`))
    .join("");
  return { paint: painterFor(process.stdout), all: options.all, flags };
}
