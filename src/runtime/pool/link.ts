import { closeSync, constants, openSync, rmSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import type { Custody } from "../process/custody.js";
import { FrameReader } from "../process/frames.js";
import { PipeReader, readNow } from "../process/pipe-reader.js";
import type { Answer, RunnerMessage, TaskInfo } from "../protocol.js";

/** How many `TaskInfo`s a runner keeps. */
const TASK_SLOTS = 128;

/** What a new runner needs to reach us: the paths of its pipes, and the nonce that marks its frames. */
export interface LinkAddress {
  readonly jobs: string;
  readonly tickets: string;
  readonly answers: string;
  readonly output: string;
  readonly nonce: string;
}

export interface LinkListener {
  output(bytes: Buffer): void;
  message(message: RunnerMessage): void;
}

/** The worker's end of a runner's four pipes. */
export class Link {
  readonly address: LinkAddress;
  readonly #jobs: Socket;
  readonly #answers: Socket;
  readonly #tickets: number;
  readonly #output: PipeReader;
  readonly #slots = new Map<TaskInfo, number>();
  #unsent = "";
  #unsentJobs = 0;

  constructor(custody: Custody, listener: LinkListener) {
    const address = {
      jobs: custody.newPipe(),
      tickets: custody.newPipe(),
      answers: custody.newPipe(),
      output: custody.newPipe(),
      nonce: Math.random().toString(36).slice(2).padEnd(10, "0"),
    };
    const frames = new FrameReader(address.nonce, {
      output: (bytes) => listener.output(bytes),
      message: (json) => listener.message(parseMessage(json)),
    });
    this.address = address;
    this.#jobs = new Socket({ fd: openBothWays(address.jobs), readable: false });
    this.#answers = new Socket({ fd: openBothWays(address.answers), readable: false });
    this.#tickets = openBothWays(address.tickets);
    this.#output = new PipeReader(openBothWays(address.output), (bytes) => frames.take(bytes));
  }

  /** Nothing is written until `flush`. */
  queue(task: TaskInfo, jobJson: string): void {
    let slot = this.#slots.get(task);
    if (slot === undefined) {
      if (this.#slots.size === TASK_SLOTS) this.#slots.clear();
      slot = this.#slots.size;
      this.#slots.set(task, slot);
      this.#unsent += `t${JSON.stringify([slot, task])}\n`;
    }
    this.#unsent += `j[${slot},${jobJson}]\n`;
    this.#unsentJobs++;
  }

  flush(): void {
    if (this.#unsentJobs === 0) return;
    writeSync(this.#tickets, ".".repeat(this.#unsentJobs));
    this.#jobs.write(this.#unsent);
    this.#unsent = "";
    this.#unsentJobs = 0;
  }

  /** The runner has yet to be handed the whole of its jobs. */
  get isSending(): boolean {
    return this.#jobs.writableLength > 0;
  }

  /** Takes back up to `most` tickets, and says how many. That many of the last jobs will not start. */
  takeTickets(most: number): number {
    return most > 0 ? (readNow(this.#tickets, Buffer.allocUnsafe(most)) ?? 0) : 0;
  }

  answer(answer: Answer): void {
    if (!this.#answers.destroyed) this.#answers.write(`${JSON.stringify(answer)}\n`);
  }

  drain(): void {
    this.#output.drain();
  }

  close(): void {
    this.#jobs.destroy();
    this.#answers.destroy();
    this.#output.close();
    closeSync(this.#tickets);
    const { jobs, tickets, answers, output } = this.address;
    for (const path of [jobs, tickets, answers, output]) rmSync(path, { force: true });
  }
}

/** Holding both ends, we never wait for the other side to open, and never meet a broken pipe. */
function openBothWays(path: string): number {
  return openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
}

function parseMessage(json: string): RunnerMessage {
  try {
    return JSON.parse(json);
  } catch {
    const error = "The task's process sent a garbled message";
    return { type: "done", result: { kind: "failed", error }, ms: 0, retire: true };
  }
}
