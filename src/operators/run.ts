import { entriesOf, mappingOf, type Value } from "../model/value.js";
import { runForLastLine } from "./commands.js";
import type { Operator } from "./operator.js";
import { COMMAND, COMMAND_PARAMETERS } from "./signature.js";

/** A command as one would type it: where dagfleet was started, and with its environment. */
export const run: Operator = {
  name: "run",
  needsCallable: false,
  parameters: { command: COMMAND, ...COMMAND_PARAMETERS },
  async execute(work) {
    const { command, cwd, append_env, env } = work.args;
    const settings = { cwd: cwd ?? ".", append_env: append_env ?? true, env: await asText(env as Value) };
    return runForLastLine(work, command, { ...work.args, ...settings });
  },
};

/** A variable whose value is null is empty, and any other is written as JSON. */
async function asText(env: Value = null): Promise<Value> {
  const entries = entriesOf(env);
  if (!entries?.some(([, value]) => typeof value !== "string")) return env;
  const { printJson } = await import("../model/json.js");
  const textOf = (value: Value) => {
    const printed = printJson(value ?? "");
    return printed.startsWith('"') ? (JSON.parse(printed) as string) : printed;
  };
  return mappingOf(entries.map(([name, value]) => [name, textOf(value)]));
}
