import type { Attempt } from "../../model/attempt.js";
import type { RemoteWorker } from "./remote-worker.js";

/** Callbacks take no slot, so the engine names no worker for them. They wait here while their queue has none. */
export class WaitingCallbacks {
  /** With the ticks that each has left. */
  readonly #waiting = new Map<Attempt, number>();

  get isEmpty(): boolean {
    return this.#waiting.size === 0;
  }

  add(attempt: Attempt): void {
    this.#waiting.set(attempt, attempt.timeoutSeconds ?? 0);
  }

  *place(workers: readonly RemoteWorker[]): Iterable<[Attempt, RemoteWorker]> {
    const willing = workers
      .filter(({ room }) => room !== 0)
      .sort((a, b) => a.attempts.size - b.attempts.size);
    for (const attempt of this.#waiting.keys()) {
      const ofQueue = willing.find(({ beat }) => beat.queues.includes(attempt.queue as string));
      // A DAG's callback has no queue of its own, only that of the task from which it sees the run.
      const worker = ofQueue ?? (attempt.callback?.of === "dag" ? willing[0] : undefined);
      if (!worker) continue;
      this.#waiting.delete(attempt);
      yield [attempt, worker];
    }
  }

  /** Call it each tick. Gives up those that have waited as long as they could have run. */
  *expire(): Iterable<Attempt> {
    for (const [attempt, left] of this.#waiting) {
      if (left > 0) this.#waiting.set(attempt, left - 1);
      else if (this.#waiting.delete(attempt)) yield attempt;
    }
  }
}
