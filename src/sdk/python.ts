import type { Position } from "../model/diagnostic.js";
import { observer } from "./observer.js";

declare const signature: unique symbol;

export class PythonFunction<Args, Result> {
  declare readonly [signature]: (args: Args) => Result;

  constructor(
    readonly name: string,
    /** Its path is relative to this place. */
    readonly at: Position | undefined,
  ) {}
}

export class PythonObject {
  constructor(
    readonly type: string,
    readonly kwargs: Readonly<Record<string, unknown>>,
    readonly args: readonly unknown[],
  ) {}
}

/** A Python function, as `./tasks.py#name` or an import path. Its types are taken on trust. */
export function python<Args = Record<string, unknown>, Result = unknown>(
  name: string,
): PythonFunction<NoInfer<Args>, NoInfer<Result>> {
  return new PythonFunction(name, observer?.callSite());
}

/** YAML's `__type__`: a timetable, a `Param`, or an object that is built for a Python function or an operator. */
export function pythonObject(
  type: string,
  kwargs: Readonly<Record<string, unknown>> = {},
  args: readonly unknown[] = [],
): PythonObject {
  return new PythonObject(type, kwargs, args);
}
