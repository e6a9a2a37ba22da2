import { UserError } from "../../model/user-error.js";
import type { Invocation } from "../command.js";
import type { ExitStatus } from "../exit.js";
import { type InstanceOptions, instanceFilters } from "../instance-selection.js";
import { runAgain } from "../run-again.js";

export default function clear(
  invocation: Invocation<InstanceOptions & { readonly downstream?: boolean }>,
): Promise<ExitStatus> {
  const { options } = invocation;
  return runAgain(
    invocation,
    "clear",
    { ...instanceFilters(options), downstream: options.downstream === true },
    () => {
      throw new UserError("no task instance meets those filters, so nothing was cleared");
    },
  );
}
