import { createContext, Script } from "node:vm";
import { Fault } from "./reading.js";

/** Once a pattern has run away, the rest of the table must not wait as long for each cell. */
const PATIENCE_MS = { first: 1000, later: 50 };

/** Unicode mode is needed for `\p{L}`, but refuses the idle escapes that people write, such as `\_`. */
export function patternOf(source: string): RegExp {
  return new RegExp(source, /\\[pPu]\{/.test(source) ? "u" : "");
}

/**
 * A cell that would keep a pattern backtracking for ever is at fault, and holds up no other row. A watched test
 * costs far more than a plain one, so `cells`, the whole column, are tried under one watch first.
 */
export function patternChecker(
  source: string,
  cells: Iterable<unknown>,
): (text: string) => Fault | undefined {
  const pattern = patternOf(source);
  const mismatch = new Fault(`does not match the pattern ${source}`);
  const verdicts = new Map<string, boolean>();
  const untried = cells[Symbol.iterator]();
  const tryTheRest = (): true => {
    for (let next = untried.next(); !next.done; next = untried.next())
      if (typeof next.value === "string") verdicts.set(next.value, pattern.test(next.value));
    return true;
  };
  let patience = PATIENCE_MS.first;
  while (!within(patience, tryTheRest)) patience = PATIENCE_MS.later;
  return (text) => {
    const matches = verdicts.get(text) ?? within(patience, () => pattern.test(text));
    if (matches !== undefined) return matches ? undefined : mismatch;
    patience = PATIENCE_MS.later;
    return new Fault(`takes too long to match against the pattern ${source}`);
  };
}

let watch: { readonly script: Script; readonly context: object } | undefined;

/** Undefined when the time ran out. A script's time-out is the one way to interrupt a regular expression. */
function within<Result>(timeout: number, work: () => Result): Result | undefined {
  watch ??= { script: new Script("work()"), context: createContext() };
  try {
    return watch.script.runInContext(Object.assign(watch.context, { work }), { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}
