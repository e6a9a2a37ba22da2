import { constants, openSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import type { LinkAddress } from "../pool/link.js";
import { framesOf } from "../process/frames.js";
import { readLines } from "../process/lines.js";
import { readNow } from "../process/pipe-reader.js";
import type { Answer, Question, RunnerMessage } from "../protocol.js";

/** A runner's end of its four pipes. */
export class Channel {
  /** Unreferenced while a task runs, so that a promise which can never settle lets the event loop end. */
  readonly jobs: Socket;
  readonly #address: LinkAddress;
  readonly #tickets: number;
  /** Opened apart from stdout, which a child process may switch to non-blocking. */
  readonly #output: number;
  readonly #ticket = Buffer.alloc(1);
  readonly #asked = new Map<string, (answer: Answer) => void>();
  #answers: Socket | undefined;
  #questions = 0;

  constructor(address: LinkAddress) {
    this.#address = address;
    this.jobs = new Socket({ fd: openToRead(address.jobs), writable: false });
    this.#tickets = openToRead(address.tickets);
    this.#output = openSync(address.output, constants.O_WRONLY);
  }

  takeTicket(): boolean {
    return readNow(this.#tickets, this.#ticket) === 1;
  }

  write(bytes: Uint8Array): void {
    for (let sent = 0; sent < bytes.length; ) sent += writeSync(this.#output, bytes, sent);
  }

  send(message: RunnerMessage): void {
    this.sendJson(JSON.stringify(message));
  }

  sendJson(json: string): void {
    for (const frame of framesOf(this.#address.nonce, json)) {
      if (typeof frame === "string") writeSync(this.#output, frame);
      else writeSync(this.#output, frame);
    }
  }

  async ask<Reply>(question: Question): Promise<Reply> {
    const id = String(this.#questions++);
    this.#answers ??= this.#listenForAnswers();
    this.#answers.ref();
    const { value, error } = await new Promise<Answer>((resolve) => {
      this.#asked.set(id, resolve);
      this.send({ type: "ask", id, question });
    });
    if (error !== undefined) throw new Error(error);
    return value as Reply;
  }

  #listenForAnswers(): Socket {
    const answers = new Socket({ fd: openToRead(this.#address.answers), writable: false });
    readLines(answers, (line) => {
      const answer: Answer = JSON.parse(line);
      this.#asked.get(answer.id)?.(answer);
      this.#asked.delete(answer.id);
      if (this.#asked.size === 0) answers.unref();
    });
    return answers;
  }
}

function openToRead(path: string): number {
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
}
