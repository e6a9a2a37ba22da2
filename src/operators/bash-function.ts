import { kindOf } from "../core/items.js";
import { UserError } from "../model/user-error.js";
import { bash } from "./bash.js";
import { runForLastLine } from "./commands.js";
import type { Operator } from "./operator.js";
import { COMMAND_PARAMETERS, FUNCTION_PARAMETERS } from "./signature.js";

export const bashFunction: Operator = {
  name: "bash_function",
  decorator: "bash",
  needsCallable: true,
  parameters: { ...FUNCTION_PARAMETERS, ...COMMAND_PARAMETERS },
  commandFiles: bash.commandFiles,
  async execute(work) {
    const result = await work.call("value");
    if (result.kind !== "returned") return result;
    const { value = null, added } = result;
    if (typeof value !== "string" || value.trim() === "") {
      const found = typeof value === "string" ? "empty text" : kindOf(value);
      throw new UserError(`The function must return a command, not ${found}`);
    }
    const verdict = await runForLastLine(work, await work.renderCommand(value));
    return verdict.kind === "success" ? { ...verdict, added } : verdict;
  },
};
