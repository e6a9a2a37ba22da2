import { RETURN_VALUE } from "../../model/attempt.js";
import type { Value } from "../../model/value.js";
import { fail } from "../error.js";
import { fromOutside } from "../evaluate/convert.js";
import type { Lookups } from "../inputs.js";
import { asInt, asString, isNone, passes } from "../python/arguments.js";
import { spend } from "../python/budget.js";
import { isTrue } from "../python/compare.js";
import { PyFunction } from "../python/objects.js";
import { originOf, trace } from "../python/origins.js";
import { itemsIn } from "../python/sequences.js";
import { type Callable, type Py, PyObject, typeName, Undefined } from "../python/types.js";
import { readJson } from "./macros.js";

const LOOKUP_STEPS = 20;

/** One render's view of conf, outputs and variables. Each is fetched and converted once, however often it is read. */
export class Outside {
  readonly #known = new Map<string, Py | undefined>();

  constructor(private readonly lookups: Lookups) {}

  conf(conf: Value): Py {
    return this.#once(["conf"], () => fromOutside(conf, "conf")) as Py;
  }

  output(taskId: string, key: string, mapIndex?: number): Py | undefined {
    return this.#once(["output", taskId, key, mapIndex], () => {
      const value = this.lookups.output(taskId, key, mapIndex === undefined ? undefined : [mapIndex]);
      return value === undefined ? undefined : fromOutside(value, "output");
    });
  }

  variable(name: string, isJson: boolean): Py | undefined {
    return this.#once(["variable", name, isJson], () => {
      const text = this.lookups.variable(name);
      if (text === undefined) return undefined;
      return fromOutside(isJson ? readJson(text, `The variable "${name}"`) : text, "variable");
    });
  }

  #once(question: readonly unknown[], answer: () => Py | undefined): Py | undefined {
    spend(LOOKUP_STEPS);
    const key = JSON.stringify(question);
    if (!this.#known.has(key)) this.#known.set(key, answer());
    return this.#known.get(key);
  }
}

/** `var.value` or `var.json`. */
export class Variables extends PyObject {
  readonly typeName = "variables";

  constructor(
    private readonly outside: Outside,
    private readonly isJson: boolean,
  ) {
    super();
  }

  override attribute(name: string): Py {
    if (name !== "get") return this.#read(name);
    const get = passes("key default?", (key, fallback?: Py) => this.#read(asString(key), fallback));
    return new PyFunction(name, get);
  }

  #read(name: string, fallback?: Py): Py {
    const value = this.outside.variable(name, this.isJson);
    if (value !== undefined) return value;
    return fallback === undefined ? new Undefined(() => `The variable "${name}" is not set.`) : fallback;
  }
}

/** Who pulls, and what it can tell of the other tasks. */
export interface Puller {
  readonly dagId: string;
  readonly runId: string;
  readonly taskId: string;
  /** Whether the task's output arrives as a list of its items' results. */
  isMany(taskId: string): boolean;
}

/** Airflow 3's `xcom_pull`, with its oddities: items' results are flattened, and `default` needs `map_indexes`. */
export function xcomPull(outside: Outside, puller: Puller): Callable {
  return passes("task_ids? dag_id? key? include_prior_dates? map_indexes? default? run_id?", (...args) => {
    const [ids = null, dagId = null, key = null, prior = false, indexes, fallback = null, runId = null] =
      args;
    const isOurs = (id: Py, ours: string): boolean => isNone(id) || asString(id) === ours;
    if (isTrue(prior) || !isOurs(dagId, puller.dagId) || !isOurs(runId, puller.runId)) {
      fail("xcom_pull() reads only the outputs of this run.");
    }
    const isOneTask = isNone(ids) || typeName(ids) === "str";
    const taskIds = isNone(ids) ? [puller.taskId] : (isOneTask ? [ids] : itemsIn(ids)).map(asString);
    const origin = originOf([ids, key]);
    const resultsOf = (taskId: string, otherwise: Py, mapIndex?: number): readonly Py[] => {
      const output = outside.output(taskId, isNone(key) ? RETURN_VALUE : asString(key), mapIndex);
      if (output === undefined) return [otherwise];
      const results = typeName(output) === "list" && puller.isMany(taskId) ? itemsIn(output) : [output];
      return results.length === 0 ? [otherwise] : results.map((result) => trace(result, origin));
    };
    if (indexes === undefined) {
      const all = taskIds.flatMap((taskId) => resultsOf(taskId, null));
      return isOneTask && all.length === 1 ? (all[0] as Py) : all;
    }
    const isOneIndex = isNone(indexes) || typeName(indexes) === "int";
    const wanted = (isOneIndex ? [indexes] : itemsIn(indexes)).map((index) =>
      isNone(index) ? -1 : asInt(index),
    );
    const all = taskIds.flatMap((taskId) => wanted.flatMap((index) => resultsOf(taskId, fallback, index)));
    return isOneTask && isOneIndex ? (all[0] as Py) : all;
  });
}
