import fs from "node:fs";
import type { Diagnostic, Position } from "../../../model/diagnostic.js";
import type { Env } from "../../../template/index.js";
import { type InputKind, inputOf } from "../inputs.js";
import { PIPES, type Report } from "../messages.js";

// Taken now, before watchers and the user's code can change them.
const { writeFileSync } = fs;
const { kill, pid } = process;
const env: Env = { ...process.env };

const noted = new Set<string>();
let isNoting = false;

/** Written at once, so that it is not lost if the user's code never yields. */
export function report(message: Report | string): void {
  writeFileSync(PIPES.reports, `${typeof message === "string" ? message : JSON.stringify(message)}\n`);
}

export function reportAt(
  at: Position,
  severity: Diagnostic["severity"],
  message: string,
  details: Pick<Diagnostic, "hint" | "dagId"> = {},
): void {
  report({ type: "diagnostic", diagnostic: { severity, message, ...at, ...details } });
}

/** Nothing more of the user's runs. */
export function failAt(at: Position, message: string, hint?: string): never {
  reportAt(at, "error", message, { hint });
  report({ type: "failed" });
  kill(pid, "SIGKILL");
  throw new Error("The process outlived its own SIGKILL");
}

export function noteInput(kind: InputKind, name = ""): void {
  // Taking a fingerprint reads files too.
  if (isNoting || noted.has(`${kind} ${name}`)) return;
  noted.add(`${kind} ${name}`);
  isNoting = true;
  report({ type: "input", input: inputOf(kind, name, env) });
  isNoting = false;
}
