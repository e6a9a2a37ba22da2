/** What the operators that run a command share. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { kindOf } from "../core/items.js";
import { pastLimit } from "../model/limits.js";
import { UserError } from "../model/user-error.js";
import { entriesOf, itemsOf, type Value } from "../model/value.js";
import { describeExit, type Resolved } from "../runtime/protocol.js";
import type { Command } from "../runtime/shell.js";
import { LastLine, toUtf8 } from "./command-output.js";
import type { Verdict, Work } from "./operator.js";

const SKIP_CODE = 99;
const EXCERPT_BYTES = 4096;

/** As Airflow's BashOperator: the last line of output is the result, and an exit code may skip the task. */
export async function runForLastLine(
  work: Work,
  text: Resolved | undefined,
  args = work.args,
): Promise<Verdict> {
  const { keepsOutput } = work.task;
  const lastLine = new LastLine(keepsOutput ? work.limits.output_bytes : EXCERPT_BYTES);
  const decode = await toUtf8(args.output_encoding);
  const result = await work.command(commandOf(work, text, args), (bytes) => lastLine.take(decode(bytes)));
  if (result.kind !== "exited") return result;
  const { exit } = result;
  const ending = `The command ${describeExit(exit)}`;
  if ("code" in exit && skipCodes(args.skip_on_exit_code).includes(exit.code)) {
    return { kind: "skipped", reason: ending };
  }
  const value = lastLine.text();
  if (!("code" in exit) || exit.code !== 0) {
    return { kind: "failed", error: value?.trim() ? `${ending}: ${value.trim()}` : ending };
  }
  if (value === undefined && keepsOutput) {
    throw new UserError(pastLimit("The command's last line has too many bytes", "output_bytes", work.limits));
  }
  return { kind: "success", value };
}

export function commandOf(work: Work, text: Resolved | undefined, args = work.args): Command {
  if (typeof text !== "string")
    throw new UserError(`A command must be text, not ${kindOf((text ?? null) as Value)}`);
  const own = variablesOf((args.env ?? null) as Value);
  const inherited = own === undefined || args.append_env === true ? process.env : {};
  return { text, cwd: folderOf((args.cwd ?? null) as Value), env: { ...inherited, ...own, ...work.env } };
}

function variablesOf(env: Value): Record<string, string> | undefined {
  if (env === null) return undefined;
  const entries = entriesOf(env);
  if (!entries) throw new UserError(`env must be a mapping, not ${kindOf(env)}`);
  for (const [name, value] of entries) {
    if (typeof name !== "string" || !/^[^=\0]+$/.test(name)) {
      throw new UserError(`${JSON.stringify(name)} cannot be the name of an environment variable`);
    }
    if (typeof value !== "string") throw new UserError(`env.${name} must be text, not ${kindOf(value)}`);
    if (value.includes("\0")) throw new UserError(`env.${name} cannot hold a NUL character`);
  }
  return Object.fromEntries(entries);
}

function folderOf(cwd: Value): string | undefined {
  if (cwd === null) return undefined;
  if (typeof cwd !== "string") throw new UserError(`cwd must be text, not ${kindOf(cwd)}`);
  const folder = resolve(cwd);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new UserError(`The cwd ${folder} is not a folder`);
}

function skipCodes(setting: Resolved | undefined = SKIP_CODE): readonly unknown[] {
  return itemsOf(setting as Value) ?? [setting];
}
