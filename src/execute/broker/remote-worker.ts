import { randomBytes } from "node:crypto";
import type { Attempt, RunInfo } from "../../model/attempt.js";
import type { Exchange } from "./exchange.js";
import type { ToEngine, ToWorker, WorkerBeat } from "./protocol.js";
import { Session } from "./session.js";

/** A worker, as one engine sees it. */
export class RemoteWorker {
  readonly session: Session<ToWorker, ToEngine>;
  /** The slots that it offers. Undefined until it has spoken in the session. */
  room: number | undefined;
  /** The attempts that it has, and has not finished, by token. */
  readonly attempts = new Map<number, Attempt>();
  readonly #runs = new Set<string>();

  constructor(
    exchange: Exchange,
    readonly id: string,
    public beat: WorkerBeat,
    deliver: (worker: RemoteWorker, message: ToEngine) => void,
  ) {
    this.session = new Session(exchange, id, randomBytes(8).toString("hex"), (message) =>
      deliver(this, message),
    );
  }

  start(attempt: Attempt, run: RunInfo): void {
    this.open(run);
    this.session.post(["start", attempt]);
  }

  /** A worker is sent a run's DAG once, and only if it gets a part of the run. */
  open(run: RunInfo): void {
    if (this.#runs.has(run.id)) return;
    this.#runs.add(run.id);
    this.session.post(["open", run]);
  }

  close(runId: string): void {
    if (this.#runs.delete(runId)) this.session.postLater(["close", runId]);
  }
}
