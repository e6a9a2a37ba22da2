import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import os from "node:os";
import { inRepo } from "./paths.js";

export interface Conditions {
  readonly date: string;
  readonly hardware: string;
  /** Over the minute before the run. */
  readonly loadAverage: number;
  readonly versions: Readonly<Record<string, string>>;
}

const versions: Record<string, string> = {};

/** Each side notes what it really ran. */
export function noteVersion(name: string, version: string): void {
  versions[name] = version;
}

function ask(program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: inRepo("."), encoding: "utf8", stdio: "pipe" }).trim();
}

let interpreter: string | undefined;

/** The one interpreter of all sides, behind any version manager's slow shim. */
export function python(): string {
  if (interpreter === undefined) {
    interpreter = ask("python3", "-c", "import sys; print(sys.executable)");
    noteVersion("Python", ask(interpreter, "-c", "import platform; print(platform.python_version())"));
  }
  return interpreter;
}

function dagfleetVersion(): string {
  const { version } = JSON.parse(readFileSync(inRepo("package.json"), "utf8")) as { version: string };
  try {
    return `${version} (${ask("git", "describe", "--always", "--dirty")})`;
  } catch {
    return version;
  }
}

/** Call it before the run. `versions` fills in as the sides start. */
export function conditions(): Conditions {
  noteVersion("dagfleet", dagfleetVersion());
  noteVersion("Node", process.versions.node);
  const fileSystem = ask("df", "-PT", os.tmpdir()).split("\n")[1]?.split(/\s+/)[1];
  const hardware = [
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`,
    `${Math.round(os.totalmem() / 2 ** 30)} GB`,
    `Linux ${os.release().split("-")[0]} on ${os.machine()}`,
    `state on ${fileSystem}`,
  ].join(", ");
  return {
    date: new Date().toISOString().slice(0, 10),
    hardware,
    loadAverage: os.loadavg()[0] ?? 0,
    versions,
  };
}
