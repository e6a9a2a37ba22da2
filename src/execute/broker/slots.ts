const QUICK_MS = 20;
/** So many quick attempts in a row make a stream. */
const STREAM = 100;
/** For each slot, the attempts that a worker has during one. */
const DEPTH = 4;
const LONGEST_WAIT_MS = 100;

interface Waiting {
  readonly since: number;
  answer(hasSlot: boolean): void;
}

/**
 * How many attempts a worker runs at once. A trip to the engine and its commit outlast a quick attempt, so during a
 * stream of those the worker is sent more, to have at hand. None of these waits for more than a moment.
 */
export class Slots<Holder> {
  taken = 0;
  /** Oldest first. */
  readonly #waiting = new Map<Holder, Waiting>();
  #quickInARow = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly count: number,
    private readonly quickMs = QUICK_MS,
  ) {}

  get waiting(): number {
    return this.#waiting.size;
  }

  /** How many more attempts the worker would like now. */
  get wanted(): number {
    return this.count * (this.#quickInARow >= STREAM ? DEPTH : 1) - this.taken - this.waiting;
  }

  /** False if no slot came free in time, and the attempt is better off elsewhere. */
  take(holder: Holder): true | Promise<boolean> {
    if (this.taken < this.count) {
      this.taken++;
      return true;
    }
    this.#timer ??= setTimeout(() => this.#turnAwayOverdue(), LONGEST_WAIT_MS);
    return new Promise((answer) => this.#waiting.set(holder, { since: performance.now(), answer }));
  }

  giveBack(heldMs: number): void {
    this.#quickInARow = heldMs < this.quickMs ? this.#quickInARow + 1 : 0;
    const [next] = this.#waiting;
    // After a freeze this may come before the timer, and the attempt may be another worker's by now.
    if (next && !isOverdue(next[1])) this.#answer(next[0], true);
    else {
      this.taken--;
      this.#turnAwayAll();
    }
  }

  turnAway(holder: Holder): void {
    this.#answer(holder, false);
  }

  /** Call it now and then. An idle worker must not seem larger than it is to whatever comes next. */
  endStreamIfIdle(): void {
    if (this.taken === 0) this.#quickInARow = 0;
  }

  #turnAwayOverdue(): void {
    this.#timer = undefined;
    const [first] = this.#waiting.values();
    if (!first) return;
    if (isOverdue(first)) this.#turnAwayAll();
    else this.#timer = setTimeout(() => this.#turnAwayOverdue(), LONGEST_WAIT_MS / 4);
  }

  #turnAwayAll(): void {
    if (this.waiting > 0) this.#quickInARow = 0;
    for (const holder of this.#waiting.keys()) this.turnAway(holder);
  }

  #answer(holder: Holder, hasSlot: boolean): void {
    this.#waiting.get(holder)?.answer(hasSlot);
    this.#waiting.delete(holder);
  }
}

function isOverdue({ since }: Waiting): boolean {
  return performance.now() - since >= LONGEST_WAIT_MS;
}
