import type { Selection } from "../engine/clearing.js";
import { TASK_STATES } from "../model/states.js";
import { choiceArgument, countArgument } from "./arguments.js";

export interface InstanceOptions {
  readonly task?: readonly string[];
  readonly key?: readonly string[];
  readonly index?: readonly string[];
  readonly state?: readonly string[];
}

export function instanceFilters({ task, key, index, state }: InstanceOptions): Omit<Selection, "downstream"> {
  return {
    tasks: task,
    keys: key,
    mapIndexes: index?.map((text) => countArgument(text, "--index")),
    states: state?.map((text) => choiceArgument(text, "--state", TASK_STATES)),
  };
}
