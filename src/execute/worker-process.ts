import type { ChildProcess } from "node:child_process";
import type { Duplex } from "node:stream";
import type { Attempt, Queries } from "../model/attempt.js";
import { messageOf } from "../model/user-error.js";
import type { ExecutorListener, WorkerOptions } from "./executor.js";
import { type FromWorker, Outbox, receive, type ToWorker } from "./messages.js";
import { workerChild } from "./worker-child.js";

/** A worker that has not stopped by now is frozen. */
const STOP_MS = 15_000;

/** One life of a local worker, and the attempts that it was given. */
export class WorkerProcess {
  isAlive = true;
  /** Resolves when it and all its processes are dead, and each of its attempts has finished. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #outbox: Outbox<ToWorker>;
  readonly #listener: ExecutorListener;
  readonly #open = new Set<number>();

  constructor(options: WorkerOptions, listener: ExecutorListener) {
    const child = workerChild(options);
    const channel = child.stdio[3] as Duplex;
    this.#child = child;
    this.#listener = listener;
    this.#outbox = new Outbox(channel, queueMicrotask);
    child.stderr?.on("data", (bytes) => process.stderr.write(bytes));
    channel.on("error", () => {});
    receive<FromWorker>(channel, (message) => this.#onMessage(message));
    const onDeath = () => {
      this.isAlive = false;
    };
    child.on("error", onDeath).on("exit", onDeath);
    // Its guard holds its stderr open until all that it started is dead.
    this.ended = new Promise((resolve) => child.on("close", resolve)).then(() => {
      for (const token of this.#open) this.#onMessage(["finished", token, { kind: "lost" }]);
    });
  }

  post(message: ToWorker): void {
    this.#outbox.post(message);
  }

  start(attempts: readonly Attempt[]): void {
    for (const { token } of attempts) this.#open.add(token);
    this.post(["start", attempts]);
  }

  async stop(): Promise<void> {
    this.post(["stop"]);
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), STOP_MS);
    await this.ended;
    clearTimeout(timer);
  }

  #onMessage(message: FromWorker): void {
    const token = message[1];
    if (message[0] === "finished") {
      if (this.#open.delete(token)) this.#listener.finished(token, message[2]);
    } else if (message[0] === "started") {
      this.#listener.started(token);
    } else {
      void this.#answer(token, message[2], message[3], message[4]);
    }
  }

  async #answer(
    token: number,
    id: number,
    kind: keyof Queries,
    query: Queries[keyof Queries]["ask"],
  ): Promise<void> {
    try {
      this.post(["answer", id, { value: await this.#listener.askFor(token)(kind, query) }]);
    } catch (error) {
      this.post(["answer", id, { error: messageOf(error) }]);
    }
  }
}
