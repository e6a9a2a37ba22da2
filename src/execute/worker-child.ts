/** Starts the process of a local worker. */
import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { WorkerOptions } from "./executor.js";

const MAIN = fileURLToPath(new URL("../../dist/execute/worker-main.js", import.meta.url));

let early: ChildProcess | undefined;

export function workerChild(options: WorkerOptions): ChildProcess {
  const child = early ?? spawnWorker(options);
  early = undefined;
  return child;
}

/** Node takes as long to start as a small project does to compile, so a short run does both at once. */
export async function withEarlyWorker<Result>(
  options: WorkerOptions,
  work: () => Promise<Result>,
): Promise<Result> {
  const forget = (): void => {
    early = undefined;
  };
  early = spawnWorker(options).on("error", forget).on("exit", forget);
  try {
    return await work();
  } finally {
    // Nothing took it, so it has started nothing.
    early?.kill("SIGKILL");
    forget();
  }
}

function spawnWorker({ dagsFolder, home, python, limits, db }: WorkerOptions): ChildProcess {
  // In a session of its own, so that Ctrl-C at the terminal reaches only the engine.
  return spawn(process.execPath, [MAIN, JSON.stringify({ dagsFolder, home, python, limits })], {
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    detached: true,
    // Any user of the machine can read a command line.
    env: { ...process.env, DAGFLEET_WORKER_DB: db },
  });
}
