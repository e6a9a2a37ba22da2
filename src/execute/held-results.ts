const LONGEST_HOLD_MS = 10;

/**
 * A commit costs the engine about the same for one result as for ten. So results wait for each other, but only
 * while the runners have more queued than that, and would not be kept from work.
 */
export class HeldResults<Result> {
  #held: Result[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly queued: () => number,
    private readonly send: (result: Result) => void,
  ) {}

  add(result: Result): void {
    if (this.#held.push(result) >= this.queued()) this.release();
    else this.#timer ??= setTimeout(() => this.release(), LONGEST_HOLD_MS);
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const result of this.#held.splice(0)) this.send(result);
  }
}
