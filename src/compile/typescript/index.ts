import { availableParallelism } from "node:os";
import { Custody } from "../../runtime/process/custody.js";
import type { Compiler } from "../compiler.js";
import type { FileResult } from "../file-result.js";
import { cachedEvaluation, cacheEvaluation, type Evaluation } from "./cache.js";
import { Evaluator } from "./child-process.js";
import { compileEvaluation } from "./evaluated-file.js";

/** Enough that a few files which hang do not hold up the rest. */
const FILES_AT_ONCE = availableParallelism() * 2;
/** For so long, a file that ran out of time does not make every command wait for it again. */
const TIME_OUT_MEMORY_MS = 5 * 60_000;

/** Compiles `*.dag.ts` files, in their order. Each is evaluated only if it, or something it read, has changed. */
export async function compileDagModules(files: readonly string[], compiler: Compiler): Promise<FileResult[]> {
  const custody = new Custody();
  const results: FileResult[] = [];
  const queue = files.entries();
  const work = async (): Promise<void> => {
    for (const [index, file] of queue) {
      const start = performance.now();
      const result = fromCache(file, compiler) ?? (await evaluate(file, compiler, custody));
      results[index] = { ...result, milliseconds: performance.now() - start };
    }
  };
  try {
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
  } finally {
    await custody.killAll();
    await custody.close();
  }
  return results;
}

function fromCache(file: string, compiler: Compiler): FileResult | undefined {
  const evaluation = cachedEvaluation(file, compiler.project);
  const compiled = evaluation && compileEvaluation(file, evaluation, compiler);
  return compiled?.lacksVerdicts ? undefined : compiled?.result;
}

async function evaluate(file: string, compiler: Compiler, custody: Custody): Promise<FileResult> {
  const { project } = compiler;
  const evaluator = new Evaluator(file, project, custody);
  const { inputs, diagnostics } = evaluator;
  try {
    const first = await evaluator.answer();
    const definitions = first.type === "evaluated" ? first.definitions : undefined;
    let evaluation: Evaluation = { inputs, diagnostics, definitions };
    let compiled = compileEvaluation(file, evaluation, compiler);
    // Only the compiler reads tables, and only the child has the schemas. So the first pass finds the rows.
    if (compiled.lacksVerdicts) {
      const { rows } = compiled;
      const second = await evaluator.judge(rows.map((byDigest) => [...byDigest.values()]));
      evaluation =
        second.type === "judged"
          ? { ...evaluation, verdicts: rows.map((each, at) => paired(each.keys(), second.verdicts[at])) }
          : { inputs, diagnostics };
      compiled = compileEvaluation(file, evaluation, compiler);
    }
    // A file that failed is run again: what it lacked, such as a package, may have come unseen.
    if (evaluator.hasTimedOut)
      cacheEvaluation(file, project, { ...evaluation, expires: Date.now() + TIME_OUT_MEMORY_MS });
    else if (evaluation.definitions && evaluator.isTracked) cacheEvaluation(file, project, evaluation);
    return compiled.result;
  } finally {
    await evaluator.end();
  }
}

function paired<Item>(keys: Iterable<string>, items: readonly Item[] = []): Record<string, Item> {
  return Object.fromEntries(Array.from(keys, (key, index) => [key, items[index] as Item]));
}
