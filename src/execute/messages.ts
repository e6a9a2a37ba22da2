/** What a `LocalExecutor` and its worker process say to each other. */
import type { Readable, Writable } from "node:stream";
import type { Attempt, Outcome, Queries, RunInfo } from "../model/attempt.js";
import { readLines } from "../runtime/process/lines.js";

export type ToWorker =
  | readonly ["open", RunInfo]
  | readonly ["close", runId: string]
  | readonly ["start", readonly Attempt[]]
  | readonly ["cancel", token: number]
  | readonly ["answer", id: number, { readonly value: unknown } | { readonly error: string }]
  | readonly ["stop"];

export type FromWorker =
  | readonly ["started", token: number]
  | readonly ["finished", token: number, Outcome]
  | readonly ["ask", token: number, id: number, keyof Queries, Queries[keyof Queries]["ask"]];

/** Sends what is posted together as one line, in one write. */
export class Outbox<Message> {
  #batch: Message[] = [];

  /** `schedule` decides how long a batch stays open. */
  constructor(
    private readonly to: Writable,
    private readonly schedule: (flush: () => void) => void,
  ) {}

  post(message: Message): void {
    if (this.#batch.push(message) === 1) this.schedule(this.flush);
  }

  readonly flush = (): void => {
    if (this.#batch.length === 0) return;
    const line = `${JSON.stringify(this.#batch)}\n`;
    this.#batch = [];
    this.to.write(line);
  };
}

export function receive<Message>(from: Readable, onMessage: (message: Message) => void): void {
  readLines(from, (line) => {
    for (const message of JSON.parse(line) as Message[]) onMessage(message);
  });
}
