import type { Lock } from "../store/backend.js";
import type { Store } from "../store/store.js";

/** The time for which one server holds the lock that lets it lead. */
export class Term {
  /** It waits out any outage, and writes nothing once the lock is lost. */
  readonly store: Store;
  /** Rejects when the lock is lost. */
  readonly loss: Promise<never>;
  private readonly ending = new AbortController();

  private constructor(
    store: Store,
    private readonly lock: Lock,
  ) {
    this.store = store.under({ fence: lock, patienceMs: Infinity, signal: this.ending.signal });
    this.loss = new Promise((_, reject) =>
      lock.lost.addEventListener("abort", () => reject(lock.lost.reason)),
    );
    this.loss.catch(() => {});
  }

  /** Undefined while another server leads. */
  static async begin(store: Store): Promise<Term | undefined> {
    const lock = await store.tryLock("scheduler");
    return lock && new Term(store, lock);
  }

  /** Lets whatever waits for the database give up, so that it can be stopped. */
  stopWaiting(): void {
    this.ending.abort();
  }

  end(): Promise<void> {
    return this.lock.release();
  }
}
