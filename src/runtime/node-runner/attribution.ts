/** Keeps what one task leaves behind (timers, promises, children) from being blamed on the next. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { Writable } from "node:stream";
import type { Channel } from "./channel.js";
import { traceOf } from "./failures.js";
import type { Turn } from "./turn.js";

export const exitNow = process.exit.bind(process);

export class Attribution {
  current: Turn | undefined;
  readonly #origin = new AsyncLocalStorage<Turn>();
  readonly #channel: Channel;
  #children: ChildProcess[] = [];

  constructor(channel: Channel) {
    this.#channel = channel;
    for (const [name, fd] of [["stdout", 1] as const, ["stderr", 2] as const]) {
      const stream = Object.assign(this.#newOutput(), { fd });
      Object.defineProperty(process, name, { value: stream, configurable: true, enumerable: true });
    }
    process.on("uncaughtException", (error) => this.#onUncaught(error));
    process.on("unhandledRejection", (reason) => this.#onUncaught(reason));
    process.exit = (code) => {
      if (this.#origin.getStore()?.isOver) throw new Error(`process.exit(${code ?? ""}) was called`);
      return exitNow(code);
    };
    subscribe("child_process", (event) => this.#children.push((event as { process: ChildProcess }).process));
  }

  during<Result>(turn: Turn, action: (turn: Turn) => Result): Result {
    this.current = turn;
    return this.#origin.run(turn, action, turn);
  }

  /** Whether a child of the task that has just ended could still write to our stdout. */
  leftChildren(): boolean {
    if (this.#children.length === 0) return false;
    const isAlive = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;
    return this.#children.splice(0).some((child) => isAlive(child) && !(child.stdout && child.stderr));
  }

  /** Writes at once, in order with the runner's messages and with its children's output. */
  #newOutput(): Writable {
    return new Writable({
      write: (bytes: Buffer, _encoding, written) => {
        const origin = this.#origin.getStore();
        if (origin?.isOver) this.#writeLate(origin, bytes.toString());
        else this.#channel.write(bytes);
        written();
      },
    });
  }

  #writeLate({ log }: Turn, text: string): void {
    if (log) this.#channel.send({ type: "late", log, text });
  }

  #onUncaught(error: unknown): void {
    const origin = this.#origin.getStore() ?? this.current;
    if (origin?.isOver) this.#writeLate(origin, `After the task had ended: ${traceOf(error)}`);
    // Nothing says what state the error left its modules in.
    const current = this.current ?? exitNow(1);
    current.retires = true;
    if (origin === current) current.fail(error);
  }
}
