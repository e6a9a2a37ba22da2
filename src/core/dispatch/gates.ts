import { Heap } from "heap-js";
import type { Rate } from "../../model/rate.js";
import { Fifo } from "../fifo.js";

/** Whatever waits at a gate. */
export interface Waiter {
  readonly priority: number;
  /** Lower has waited longer. */
  readonly ticket: number;
}

export function byPriorityThenWait(a: Waiter, b: Waiter): number {
  return b.priority - a.priority || a.ticket - b.ticket;
}

/** A limit on how much may be under way, and the line of those that it holds back. */
export class Gate<W extends Waiter> {
  used = 0;
  readonly line: Heap<W>;
  /** The waiter last called from the line, until the dispatcher has dealt with it. */
  called: W | undefined;

  constructor(
    /** Completes "waiting for …". */
    readonly description: string,
    public capacity: number,
    readonly order: (a: W, b: W) => number = byPriorityThenWait,
  ) {
    this.line = new Heap(order);
  }

  hasRoom(slots: number, _now: number): boolean {
    return this.used + slots <= this.capacity;
  }
}

/**
 * A start counts against the rate until one whole period after its permit is spent. So a task that
 * is slow to get going cannot bunch its request up with those of the next period.
 */
export class RateGate<W extends Waiter> extends Gate<W> {
  pausedUntil = 0;
  private readonly expiries = new Fifo<number>();

  constructor(
    description: string,
    private readonly rate: Rate,
  ) {
    super(description, rate.count);
  }

  override hasRoom(slots: number, now: number): boolean {
    for (; (this.expiries.peek() ?? Infinity) < now; this.used--) this.expiries.shift();
    return now >= this.pausedUntil && super.hasRoom(slots, now);
  }

  /** `used` still counts starts that have aged out since the gate was last asked for room. */
  usedAt(now: number): number {
    return this.used - this.expiries.toArray().filter((expiry) => expiry < now).length;
  }

  spendPermit(now: number): void {
    this.expiries.push(now + this.rate.periodMs);
  }

  /** When time alone may next open it. */
  opensAt(now: number): number {
    return now < this.pausedUntil ? this.pausedUntil : (this.expiries.peek() ?? Infinity) + 1;
  }
}
