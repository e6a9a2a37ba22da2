import { type ChildProcess, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { fileURLToPath } from "node:url";
import { UserError } from "../../model/user-error.js";
import type { LinkAddress } from "../pool/link.js";
import type { Custody } from "../process/custody.js";
import { readLines } from "../process/lines.js";
import { exitOf, killGroups } from "../process/tree.js";
import { describeExit, type Exit } from "../protocol.js";
import { type Stamps, stampOf } from "../stamps.js";
import type { RuntimeOptions } from "../watcher.js";

const SCRIPT = fileURLToPath(new URL("../../../python/dagfleet_zygote.py", import.meta.url));
/** Stands in a list of libraries for the start-up code in `.pth` files, which a lean parent puts off. */
const SITE = "<site>";

type ZygoteMessage =
  | { readonly type: "ready"; readonly libraryFolders: readonly string[] }
  | { readonly type: "unsafe"; readonly name: string }
  | { readonly type: "exited"; readonly nonce: string; readonly exit: Exit };

export type Readiness =
  | { readonly kind: "ready" }
  /** Importing this package leaves something that a fork cannot inherit, such as a thread. */
  | { readonly kind: "unsafe"; readonly name: string }
  | { readonly kind: "broken"; readonly error: string };

/** A Python process that has imported some libraries and no code of the user's. Runners are its forks. */
export class Zygote {
  readonly readiness: Promise<Readiness>;
  readonly ended: Promise<void>;
  isAlive = true;
  /** The folders that packages are installed in. */
  stamps: Stamps = [];
  readonly #child: ChildProcess;
  readonly #forks = new Map<string, (exit: Exit | "lost") => void>();
  #setReadiness: (readiness: Readiness) => void = () => {};
  #stderr = "";

  constructor(options: RuntimeOptions, libraries: readonly string[], custody: Custody) {
    this.readiness = new Promise((resolve) => {
      this.#setReadiness = resolve;
    });
    const flags = libraries.includes(SITE) ? "-u" : "-uS";
    const child = spawn(options.python, [flags, SCRIPT], {
      stdio: ["ignore", "ignore", "pipe", "pipe"],
      env:
        process.platform === "darwin"
          ? { OBJC_DISABLE_INITIALIZE_FORK_SAFETY: "YES", ...process.env }
          : undefined,
      detached: true,
    });
    this.#child = child;
    if (child.pid !== undefined) custody.enter(child.pid);
    child.stderr?.on("data", (bytes) => {
      this.#stderr = (this.#stderr + bytes).slice(-2000);
    });
    this.#control.on("error", () => {});
    readLines(this.#control, (line) => this.#onMessage(JSON.parse(line)));
    this.#send({ dagsFolder: options.dagsFolder, libraries: libraries.filter((name) => name !== SITE) });
    this.ended = this.#awaitEnd(options.python, custody);
  }

  async fork(address: LinkAddress, isWarm: boolean): Promise<Exit | "lost"> {
    const readiness = await this.readiness;
    if (readiness.kind === "broken") throw new UserError(readiness.error);
    if (!this.isAlive) return "lost";
    this.#send({ ...address, isWarm });
    return new Promise((resolve) => this.#forks.set(address.nonce, resolve));
  }

  kill(): void {
    this.isAlive = false;
    this.#child.kill("SIGKILL");
  }

  get #control(): Duplex {
    return this.#child.stdio[3] as Duplex;
  }

  #send(message: object): void {
    this.#control.write(`${JSON.stringify(message)}\n`);
  }

  #onMessage(message: ZygoteMessage): void {
    if (message.type === "exited") {
      this.#forks.get(message.nonce)?.(message.exit);
      this.#forks.delete(message.nonce);
    } else if (message.type === "unsafe") {
      this.#setReadiness({ kind: "unsafe", name: message.name });
    } else {
      this.stamps = message.libraryFolders.map((folder) => [folder, stampOf(folder)]);
      this.#setReadiness({ kind: "ready" });
    }
  }

  async #awaitEnd(python: string, custody: Custody): Promise<void> {
    const child = this.#child;
    const cause = await new Promise<string>((resolve) => {
      child.on("error", (error: NodeJS.ErrnoException) =>
        resolve(error.code === "ENOENT" ? "was not found" : `could not be started (${error.code})`),
      );
      child.on("exit", (code, signal) => resolve(describeExit(exitOf(code, signal))));
    });
    this.isAlive = false;
    if (child.pid !== undefined) {
      await killGroups(new Set([child.pid]));
      custody.release(child.pid);
    }
    // Its last words may still be on their way.
    await new Promise(setImmediate);
    const lastWords = this.#stderr.trim().split("\n").at(-1);
    const error =
      `The Python interpreter "${python}" ${cause}${lastWords ? `: ${lastWords}` : ""}. ` +
      "Point the python setting at Python 3.9 or newer.";
    this.#setReadiness({ kind: "broken", error });
    for (const settle of this.#forks.values()) settle("lost");
    this.#control.destroy();
    child.stderr?.destroy();
  }
}
