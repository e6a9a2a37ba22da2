import { runForLastLine } from "./commands.js";
import type { Operator } from "./operator.js";
import { COMMAND, COMMAND_PARAMETERS, STANDARD } from "./signature.js";

export const bash: Operator = {
  name: "bash",
  airflowClass: `${STANDARD}.operators.bash.BashOperator`,
  needsCallable: false,
  parameters: { bash_command: COMMAND, ...COMMAND_PARAMETERS },
  commandFiles: [".sh", ".bash"],
  execute: (work) => runForLastLine(work, work.args.bash_command),
};
