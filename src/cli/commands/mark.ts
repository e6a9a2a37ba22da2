import { TASK_STATES } from "../../model/states.js";
import { UserError } from "../../model/user-error.js";
import { choiceArgument } from "../arguments.js";
import type { Invocation } from "../command.js";
import type { ExitStatus } from "../exit.js";
import { type InstanceOptions, instanceFilters } from "../instance-selection.js";
import { runAgain } from "../run-again.js";

export default function mark(invocation: Invocation<InstanceOptions>): Promise<ExitStatus> {
  const markAs = choiceArgument(invocation.args[1] ?? "", "the state", [
    "success",
    "failed",
    "skipped",
  ] as const);
  const filters = instanceFilters(invocation.options);
  const isNarrowed = Object.values(filters).some((filter) => filter !== undefined);
  const chosen = isNarrowed ? filters : { states: TASK_STATES.filter((state) => state !== "success") };
  return runAgain(invocation, "mark", { ...chosen, markAs, downstream: false }, () => {
    throw new UserError("no task instance meets those filters, so nothing was marked");
  });
}
