import { describeExit, type Exit, type Result } from "../runtime/protocol.js";
import { toUtf8 } from "./command-output.js";
import { commandOf } from "./commands.js";
import type { Operator, Work } from "./operator.js";
import { Sensing } from "./sensing.js";
import { COMMAND, COMMAND_PARAMETERS, SENSOR_PARAMETERS, STANDARD } from "./signature.js";

export const bashSensor: Operator = {
  name: "bash_sensor",
  airflowClass: `${STANDARD}.sensors.bash.BashSensor`,
  needsCallable: false,
  parameters: {
    bash_command: COMMAND,
    env: COMMAND_PARAMETERS.env,
    output_encoding: COMMAND_PARAMETERS.output_encoding,
    retry_exit_code: { type: "integer" },
    ...SENSOR_PARAMETERS,
  },
  async execute(work) {
    const sensing = new Sensing(work);
    const command = commandOf(work, work.args.bash_command);
    const decode = await toUtf8(work.args.output_encoding);
    for (;;) {
      const result = await work.command(command, decode);
      if (result.kind !== "exited" || !(await sensing.again(pokeOf(result.exit, work))))
        return sensing.verdict();
    }
  },
};

function pokeOf(exit: Exit, { args: { retry_exit_code = null } }: Work): Result {
  const code = "code" in exit ? exit.code : undefined;
  if (code === 0 || retry_exit_code === null || code === retry_exit_code) {
    return { kind: "returned", truthy: code === 0 };
  }
  return { kind: "failed", error: `The command ${describeExit(exit)}`, final: true };
}
