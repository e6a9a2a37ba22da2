import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { describeCallable } from "../../model/arg.js";
import { UserError } from "../../model/user-error.js";
import type { Value } from "../../model/value.js";
import { functionsInDags, isInsideDag } from "../dag-exports.js";
import type { Result, Returned, Use } from "../protocol.js";
import { Context } from "./context.js";
import { causeOf, Refusal, resultOfThrown } from "./failures.js";
import type { TaskTurn, Turn } from "./turn.js";
import { namedArguments, positionalArguments, storable } from "./values.js";

type Exports = Readonly<Record<string, unknown>>;
type TaskFunction = (...args: unknown[]) => unknown;

const loaded = new Map<string, Exports>();
const finders = new Map<Exports, (name: string) => unknown>();

/** Gives the result, and how long the function took once its module was loaded. */
export async function takeTurn(turn: Turn): Promise<{ result: Result; ms: number }> {
  const { bundle = "" } = turn.task;
  const exports = loaded.get(bundle) ?? (await load(bundle, turn));
  const target = functionOf(exports, turn);
  if (turn.task.use === "signature") return { result: { kind: "returned" }, ms: 0 };
  if (turn.job.instance?.reportStart) turn.channel.send({ type: "began" });
  const began = performance.now();
  let result: Result;
  do {
    try {
      result =
        turn.task.use === "built-in"
          ? await callBuiltIn(target, turn)
          : returned(await call(target, turn), turn.task.use);
    } catch (thrown) {
      result = resultOfThrown(thrown);
    }
  } while (turn.task.use === "poke" && !turn.retires && (await turn.ask({ about: "poke", result })));
  return { result, ms: Math.round((performance.now() - began) * 100) / 100 };
}

async function load(bundle: string, turn: Turn): Promise<Exports> {
  try {
    const exports: Exports = bundle.endsWith(".cjs")
      ? createRequire(import.meta.url)(bundle)
      : await import(pathToFileURL(bundle).href);
    loaded.set(bundle, exports);
    return exports;
  } catch (error) {
    // Node remembers a failed import, and the next try deserves a real one.
    turn.retires = true;
    throw error;
  }
}

function functionOf(exports: Exports, { task: { callable } }: Turn): TaskFunction {
  const { file = "", name = "" } = "file" in callable ? callable : {};
  if (isInsideDag(name)) return functionInDag(exports, file, name);
  const found = Object.hasOwn(exports, name) ? exports[name] : name === "default" ? exports : undefined;
  if (typeof found === "function") return found as TaskFunction;
  if (Object.hasOwn(exports, name)) throw new UserError(`${describeCallable(callable)} is not a function`);
  const among = Object.keys(exports).filter((key) => typeof exports[key] === "function");
  const error = `${file} exports no function "${name}".`;
  throw new Refusal({ kind: "failed", error, missing: { name, among } });
}

function functionInDag(exports: Exports, file: string, name: string): TaskFunction {
  const find = finders.get(exports) ?? functionsInDags(exports);
  finders.set(exports, find);
  const found = find(name);
  if (typeof found === "function") return found as TaskFunction;
  throw new UserError(`${file} no longer exports a DAG with a function for "${name}"`);
}

async function callBuiltIn(target: TaskFunction, turn: Turn): Promise<Result> {
  try {
    return { kind: "returned", value: (await target(turn.job.request, turn)) as Value };
  } catch (error) {
    return { kind: "failed", error: causeOf(error) };
  }
}

export function call(target: TaskFunction, turn: TaskTurn): unknown {
  const [{ run }, { instance }] = [turn.task, turn.job];
  const context = run && instance && new Context(turn, run, instance);
  return target(...positionalArguments(turn), namedArguments(turn), context);
}

export function returned(output: unknown, use: Use): Returned {
  switch (use) {
    case "effect":
    case "callback":
      return { kind: "returned" };
    case "condition":
      return { kind: "returned", truthy: Boolean(output), value: storable(output) };
    case "test":
      return { kind: "returned", value: Boolean(output) };
    case "poke":
      return { kind: "returned", truthy: Boolean(output), value: output === true ? null : storable(output) };
    default:
      return { kind: "returned", value: storable(output) };
  }
}
