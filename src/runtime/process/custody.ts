import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { killGroups, withOffshoots } from "./tree.js";

const SWEEPER = fileURLToPath(new URL("../../../dist/runtime/process/sweeper.js", import.meta.url));
const PIPES_AT_ONCE = 32;

/**
 * Answers for every process that we start. Each leads a process group, and has a file named for it in a
 * private scratch folder. A guard, which is only a shell blocked on a pipe from us, outlives our death by
 * any cause, and then kills the groups on file. That reaches even a task that is stuck in a loop.
 */
export class Custody {
  #folder: string | undefined;
  #guard: ChildProcess | undefined;
  #sparePipes: string[] = [];
  #names = 0;
  #isClosed = false;

  /** Where a process may put itself on file, by making a file named for its group. */
  get register(): string {
    return join(this.#open(), "groups");
  }

  enter(group: number): void {
    writeFileSync(join(this.register, String(group)), "");
  }

  release(group: number): void {
    if (this.#folder) rmSync(join(this.#folder, "groups", String(group)), { force: true });
  }

  /** An unused path that goes when we do. */
  scratchPath(suffix = ""): string {
    return join(this.#open(), `${this.#names++}${suffix}`);
  }

  /** The path of a new FIFO. What Node calls a pipe is a socket, on which `> /dev/stderr` fails. */
  newPipe(): string {
    const spare = this.#sparePipes.pop();
    if (spare !== undefined && existsSync(spare)) return spare;
    const paths = Array.from({ length: PIPES_AT_ONCE }, () => this.scratchPath(".pipe"));
    execFileSync("mkfifo", paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
    this.#sparePipes = paths;
    return this.newPipe();
  }

  /** Sends the signals before it returns, and resolves when the processes are dead. Nothing can start afterwards. */
  async killAll(): Promise<void> {
    this.#isClosed = true;
    if (this.#folder) await killRegistered(this.#folder);
  }

  async close(): Promise<void> {
    const [folder, guard] = [this.#folder, this.#guard];
    this.#folder = this.#guard = undefined;
    if (folder) rmSync(folder, { recursive: true, force: true });
    if (guard) await dismiss(guard);
  }

  #open(): string {
    if (this.#isClosed) throw new Error("The runtime has stopped");
    // A cleaner of old temporary files may take the folder from under a server that has long been idle.
    if (this.#folder && existsSync(join(this.#folder, "groups"))) return this.#folder;
    this.#folder = mkdtempSync(join(tmpdir(), "dagfleet-"));
    mkdirSync(join(this.#folder, "groups"));
    this.#postGuard(this.#folder);
    return this.#folder;
  }

  #postGuard(folder: string): void {
    // It shares our stderr, so whoever reads that to its end knows that our processes are dead.
    const guard = spawn(
      "/bin/sh",
      ["-c", 'read -r _ || exec "$@"', "sh", process.execPath, SWEEPER, folder],
      {
        stdio: ["pipe", "ignore", "inherit"],
        detached: true,
      },
    );
    this.#guard?.stdin?.end("\n");
    this.#guard = guard;
    guard.stdin.on("error", ignore);
    guard.on("error", ignore).on("exit", (_code, signal) => {
      if (signal !== null && this.#guard === guard) this.#postGuard(folder);
    });
  }
}

function ignore(): void {}

async function dismiss(guard: ChildProcess): Promise<void> {
  if (guard.pid === undefined || guard.exitCode !== null || guard.signalCode !== null) return;
  guard.stdin?.end("\n");
  await once(guard, "exit");
}

export async function killRegistered(folder: string): Promise<void> {
  const closed = join(folder, "closed");
  // A command that has not yet put itself on file now cannot, and so never starts.
  if (existsSync(join(folder, "groups"))) renameSync(join(folder, "groups"), closed);
  const groups = existsSync(closed) ? readdirSync(closed).map(Number) : [];
  if (groups.length > 0) await killGroups(withOffshoots(groups.filter((group) => group > 1)));
}
