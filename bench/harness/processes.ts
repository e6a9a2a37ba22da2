import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import path from "node:path";
import { familyOf, isAlive } from "./process-table.js";
import { atScopeEnd, temporaryFolder } from "./scope.js";
import { stopwatch, withinTimeLimit } from "./wait.js";

const GRACE_MS = 5000;
const SHOWN_LINES = 15;

/** The caller's own settings stay out: they could slow a side, or point it at a real server. */
const BASE_ENV = {
  ...Object.fromEntries(
    ["PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH"].map((name) => [name, process.env[name]]),
  ),
  LANG: "C.UTF-8",
  DO_NOT_TRACK: "true",
  AWS_EC2_METADATA_DISABLED: "true",
};

export type Command = readonly [program: string, ...args: string[]];

export interface ProcessOptions extends Pick<SpawnOptions, "cwd" | "env" | "uid" | "gid"> {
  /** Sent first, to a process that has something to release. */
  readonly stopSignal?: NodeJS.Signals;
}

export interface Started {
  /** Also the id of its session. */
  readonly pid: number;
  /** The seconds that it took. Rejects, with the last of what it printed, unless the status is 0. */
  readonly ended: Promise<number>;
  output(): string;
}

/** It is ended with the current scope, and so is all that it has started. */
export async function start([program, ...args]: Command, options: ProcessOptions = {}): Promise<Started> {
  // Output goes to files, so that no side ever waits for the benchmark to read a pipe.
  const logs = temporaryFolder();
  const [stdout, stderr] = [path.join(logs, "stdout"), path.join(logs, "stderr")];
  const descriptors = [openSync(stdout, "w"), openSync(stderr, "w")];
  const env = { ...BASE_ENV, ...options.env };
  const elapsed = stopwatch();
  const child = spawn(program, args, { ...options, env, detached: true, stdio: ["ignore", ...descriptors] });
  for (const descriptor of descriptors) closeSync(descriptor);
  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];

  let stopped = false;
  const ended = new Promise<number>((resolve, reject) => {
    child.once("exit", (status, signal) => {
      if (stopped) return;
      const seconds = elapsed();
      endFamily(pid);
      stopped = true;
      if (status === 0) return resolve(seconds);
      const title = `${[program, ...args].join(" ")} ended with ${signal ?? `status ${status}`}`;
      reject(new Error([title, ...lastLines(stdout), ...lastLines(stderr)].join("\n")));
    });
  });
  ended.catch(() => {});
  atScopeEnd(() => {
    // Once it has ended, its id may be given to a process that is not ours.
    if (!stopped) endFamily(pid, options.stopSignal);
    stopped = true;
  });
  return { pid, ended, output: () => readFileSync(stdout, "utf8") };
}

/** Runs a command to its end, and gives what it printed. */
export async function run(command: Command, options?: ProcessOptions): Promise<string> {
  const started = await start(command, options);
  await withinTimeLimit(started.ended);
  return started.output().trim();
}

/** Fails as soon as one of the servers does, where `work` would wait for ever. */
export function whileUp<Result>(servers: readonly Started[], work: Promise<Result>): Promise<Result> {
  const stops = servers.map(({ ended }) => ended.then(() => Promise.reject(new Error("a server stopped"))));
  return withinTimeLimit(Promise.race([work, ...stops]));
}

function lastLines(file: string): string[] {
  return readFileSync(file, "utf8").split("\n").filter(Boolean).slice(-SHOWN_LINES);
}

function endFamily(leader: number, stopSignal?: NodeJS.Signals): void {
  if (stopSignal) signalAndWait([leader], stopSignal);
  // Frozen first, or one could start a child between the listing and the kill.
  const frozen = new Set<number>();
  for (let known = -1; known < frozen.size; ) {
    known = frozen.size;
    for (const { pid } of familyOf([leader])) {
      send(pid, "SIGSTOP");
      frozen.add(pid);
    }
  }
  signalAndWait([...frozen], "SIGKILL");
}

function signalAndWait(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) send(pid, signal);
  const deadline = Date.now() + GRACE_MS;
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  while (pids.some(isAlive) && Date.now() < deadline) Atomics.wait(sleeper, 0, 0, 5);
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
