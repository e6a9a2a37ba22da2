import { TASK_STATES, type TaskState } from "../../model/states.js";
import { UserError } from "../../model/user-error.js";
import { countArgument } from "../arguments.js";
import type { Invocation } from "../command.js";
import type { ExitStatus } from "../exit.js";
import { runAgain } from "../run-again.js";

interface Options {
  readonly task?: readonly string[];
  readonly key?: readonly string[];
  readonly index?: readonly string[];
  readonly state?: readonly string[];
  readonly downstream?: boolean;
}

export default function clear(invocation: Invocation<Options>): Promise<ExitStatus> {
  const { task, key, index, state, downstream = false } = invocation.options;
  const mapIndexes = index?.map((text) => countArgument(text, "--index"));
  return runAgain(
    invocation,
    { tasks: task, keys: key, mapIndexes, states: state?.map(stateNamed), downstream },
    () => {
      throw new UserError("no task instance meets those filters, so nothing was cleared");
    },
  );
}

function stateNamed(name: string): TaskState {
  const state = TASK_STATES.find((known) => known === name.toLowerCase());
  if (!state) throw new UserError(`there is no state "${name}". The states are ${TASK_STATES.join(", ")}.`);
  return state;
}
