import { Heap } from "heap-js";
import type { Clock } from "./clock.js";

export interface Timer {
  readonly time: number;
  /** Set to undefined to cancel. */
  fire: (() => void) | undefined;
}

/** Everything that the engine waits for, behind one alarm. */
export class Timers {
  private heap = new Heap<Timer>((a, b) => a.time - b.time);
  private cancelled = 0;
  private alarm: { readonly time: number; readonly cancel: () => void } | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly wake: () => void,
  ) {}

  add(time: number, fire: () => void): Timer {
    const timer = { time, fire };
    this.heap.push(timer);
    return timer;
  }

  cancel(timer: Timer): void {
    if (!timer.fire) return;
    timer.fire = undefined;
    // Long time-outs of short runs would otherwise pile up.
    if (++this.cancelled < 1000 || this.cancelled * 2 < this.heap.length) return;
    this.heap.init(this.heap.toArray().filter(({ fire }) => fire));
    this.cancelled = 0;
  }

  fireDue(now: number): void {
    while ((this.heap.peek()?.time ?? Infinity) <= now) {
      const timer = this.heap.pop() as Timer;
      const { fire } = timer;
      timer.fire = undefined;
      fire?.();
    }
  }

  /** Sets the alarm for the next timer, or for `latest` if that comes first. */
  arm(latest: number): void {
    while (this.heap.length > 0 && !this.heap.peek()?.fire) this.heap.pop();
    const time = Math.min(latest, this.heap.peek()?.time ?? Infinity);
    if (time === this.alarm?.time) return;
    this.disarm();
    if (time === Infinity) return;
    const cancel = this.clock.setAlarm(time, () => {
      this.alarm = undefined;
      this.wake();
    });
    this.alarm = { time, cancel };
  }

  disarm(): void {
    this.alarm?.cancel();
    this.alarm = undefined;
  }
}
