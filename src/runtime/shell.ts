import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, mkdirSync, openSync, unlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, resolve } from "node:path";
import { UserError } from "../model/user-error.js";
import type { Custody } from "./process/custody.js";
import { PipeReader } from "./process/pipe-reader.js";
import { exitOf, GRACE_MS, killGroups, signalGroup, withOffshoots } from "./process/tree.js";
import type { Exit } from "./protocol.js";
import { INTERRUPTED, type Interrupted, type Watcher } from "./watcher.js";

/** Linux takes 128 KB in one argument. A longer command goes in a file. */
const INLINE_BYTES = 64 * 1024;
/** macOS sends no event when the last writer of a FIFO closes it. */
const END_CHECK_MS = 250;
/** The command starts only once it is in custody, so there is no moment at which our death would orphan it. */
const ENTER_CUSTODY = ': > "$0/$$" && exec "$@"';

export interface Command {
  readonly text: string;
  /** Without it, an empty folder that is deleted afterwards. */
  readonly cwd?: string;
  /** The whole environment. */
  readonly env: Readonly<Record<string, string | undefined>>;
}

export type CommandResult = { readonly kind: "exited"; readonly exit: Exit } | Interrupted;
export type CommandWatcher = Pick<Watcher, "started" | "began" | "write" | "brake">;

export async function runCommand(
  command: Command,
  watcher: CommandWatcher,
  custody: Custody,
): Promise<CommandResult> {
  if (watcher.brake.isPulled) return INTERRUPTED;
  if (command.text.includes("\0")) throw new UserError("A command cannot hold a NUL character");
  const cwd = command.cwd ?? custody.scratchPath();
  const script = Buffer.byteLength(command.text) > INLINE_BYTES ? custody.scratchPath(".sh") : undefined;
  try {
    if (command.cwd === undefined) mkdirSync(cwd);
    if (script) writeFileSync(script, command.text);
    const bash = findBash();
    const args = [custody.register, bash, ...(script ? [script] : ["-c", command.text])];
    // With -p the outer shell leaves BASH_ENV and exported functions to the inner one.
    const start = (output: number) =>
      spawn(bash, ["-pc", ENTER_CUSTODY, ...args], {
        cwd,
        env: command.env,
        stdio: ["ignore", output, output],
        detached: true,
      });
    return await supervise(start, watcher, custody);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "E2BIG") throw error;
    throw new UserError("The command's env is too large for the system. Pass a large value in a file");
  } finally {
    if (script) await rm(script, { force: true });
    if (command.cwd === undefined) await rm(cwd, { recursive: true, force: true }).catch(() => {});
  }
}

async function supervise(
  start: (output: number) => ReturnType<typeof spawn>,
  watcher: CommandWatcher,
  custody: Custody,
): Promise<CommandResult> {
  const output = new CommandOutput(custody.newPipe(), watcher);
  let groups = new Set<number>();
  let graceTimer: NodeJS.Timeout | undefined;
  try {
    watcher.started();
    const child = output.handTo(start);
    if (child.pid !== undefined) groups.add(child.pid);
    watcher.began?.();
    watcher.brake.onPull = () => {
      groups = withOffshoots(groups);
      for (const group of groups) signalGroup(group, "SIGTERM");
      graceTimer = setTimeout(() => killGroups(groups).then(() => output.giveUp()), GRACE_MS);
    };
    const [code, signal] = await once(child, "exit");
    // As in Airflow, the task lasts while anything that it started can still write to its log.
    await output.ended();
    return watcher.brake.isPulled ? INTERRUPTED : { kind: "exited", exit: exitOf(code, signal) };
  } finally {
    watcher.brake.onPull = undefined;
    clearTimeout(graceTimer);
    output.close();
    await killGroups(groups);
    for (const group of groups) custody.release(group);
  }
}

/** One pipe for both stdout and stderr. */
class CommandOutput {
  readonly #reader: PipeReader;
  readonly #writeEnd: number;
  #isOver = false;
  #onOver = () => {};

  constructor(path: string, watcher: CommandWatcher) {
    const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.#writeEnd = openSync(path, constants.O_WRONLY);
    unlinkSync(path);
    this.#reader = new PipeReader(
      readEnd,
      (bytes) => watcher.write(bytes),
      () => this.giveUp(),
    );
  }

  handTo<Child>(start: (output: number) => Child): Child {
    try {
      return start(this.#writeEnd);
    } finally {
      closeSync(this.#writeEnd);
    }
  }

  async ended(): Promise<void> {
    if (this.#reader.drain() || this.#isOver) return;
    const check = setInterval(() => this.#reader.drain() && this.giveUp(), END_CHECK_MS);
    await new Promise<void>((done) => {
      this.#onOver = done;
    });
    clearInterval(check);
  }

  giveUp(): void {
    this.#isOver = true;
    this.#onOver();
  }

  close(): void {
    this.#reader.close();
  }
}

let bashPath: string | undefined;

/** On our own `PATH`, since a command's environment may have none. */
function findBash(): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), "/bin"];
  bashPath ??= folders.map((folder) => resolve(folder, "bash")).find((path) => existsSync(path));
  if (bashPath === undefined) throw new UserError("Commands need bash, and it is not on the PATH");
  return bashPath;
}
