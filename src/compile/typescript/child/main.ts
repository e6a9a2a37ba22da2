// The process that evaluates one DAG file.
import { once } from "node:events";
import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { pastLimit } from "../../../model/limits.js";
import { type Assignment, PIPES, type RowsToJudge, type Verdict } from "../messages.js";
import { type Built, build } from "./build.js";
import { Definitions } from "./definitions.js";
import { judgeRows } from "./judge-rows.js";
import { Mishaps } from "./mishaps.js";
import { Places } from "./places.js";
import { failAt, report } from "./report.js";
import { watchReads } from "./watch-reads.js";

const SAMPLER = new URL("../../../../dist/compile/typescript/child/sampler.js", import.meta.url);

const assignment: Assignment = JSON.parse(process.argv.splice(2)[0] ?? "");
const { file, limits } = assignment;
const start = { file, line: 1, column: 1 };
mkdirSync(assignment.scratch);
const scratch = realpathSync(assignment.scratch);
const bundle = join(scratch, "bundle.mjs");
const sampler = new Worker(SAMPLER, { workerData: { bundle, assignment } });
await Promise.all([build(assignment, bundle), once(sampler, "message")]);
sampler.unref();

const places = new Places(bundle, assignment);
const mishaps = new Mishaps(places, start);
const definitions = new Definitions(file, places);
Error.stackTraceLimit = 50;
mishaps.watch();
watchReads(scratch, mishaps.beforeWait);
report({ type: "started" });
evaluate()
  .then(judge)
  .catch((thrown) => mishaps.fail(thrown));

async function evaluate(): Promise<void> {
  const built: Built = await import(places.url);
  // By then a promise that the file left to be rejected has shown itself.
  await nextTurn();
  const answer = definitions.describe(built);
  // This counts as broken, so that a file that is caught in the middle of a save retires no DAG.
  if (answer === undefined)
    failAt(start, "This file exports no DAG.", "For no DAGs, write export default [].");
  if (answer.length > limits.config_file_bytes) {
    const finding = `The DAGs of this file take ${answer.length.toLocaleString("en-US")} bytes`;
    failAt(start, `${pastLimit(finding, "config_file_bytes", limits)}.`);
  }
  report(answer);
}

/** The read blocks, so that none of the user's timers runs meanwhile. */
async function judge(): Promise<void> {
  const rows: RowsToJudge = JSON.parse(readFileSync(PIPES.rows, "utf8"));
  const verdicts: Verdict[][] = [];
  for (const [index, { schema }] of definitions.all.entries())
    verdicts.push(schema ? await judgeRows(schema, rows[index] ?? []) : []);
  report({ type: "judged", verdicts });
}
