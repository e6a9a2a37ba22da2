/** A registered symbol, so that a signal is known even when it comes from another copy of this module. */
const BRAND = Symbol.for("dagfleet.signal");

export type SignalEffect =
  | { readonly kind: "skipped"; readonly reason: string; readonly wholeLane?: true }
  | { readonly kind: "failed"; readonly error: string; readonly final: true }
  | { readonly kind: "postponed"; readonly why: "slow_down"; readonly seconds: number };

class Signal extends Error {
  constructor(message: string, effect: SignalEffect, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    Object.defineProperty(this, BRAND, { value: effect });
  }
}

/** Throw it to end the task as skipped. */
export class SkipTask extends Signal {
  constructor(reason = "The task skipped itself") {
    super(reason, { kind: "skipped", reason: String(reason) });
  }
}

/** Throw it to skip the task and everything in its lane that has not started. */
export class SkipLane extends Signal {
  constructor(reason = "The task skipped its lane") {
    super(reason, { kind: "skipped", reason: String(reason), wholeLane: true });
  }
}

/** Throw it to fail the task with no retry. */
export class FailTask extends Signal {
  constructor(message = "The task failed itself", options?: ErrorOptions) {
    super(message, { kind: "failed", error: String(message), final: true }, options);
  }
}

/** Throw it to pause the task's rate limit, and start again after `seconds` without using up a try. */
export class SlowDown extends Signal {
  constructor(readonly seconds: number) {
    if (!Number.isFinite(seconds) || seconds < 0) {
      throw new RangeError(`SlowDown needs a number of seconds, not ${seconds}`);
    }
    super(`Slowing down for ${seconds} s`, { kind: "postponed", why: "slow_down", seconds });
  }
}

export function effectOf(thrown: unknown): SignalEffect | undefined {
  return (thrown as { [BRAND]?: SignalEffect } | null | undefined)?.[BRAND];
}
