import type { Failed } from "../runtime/protocol.js";
import { type CallResult, INTERRUPTED } from "../runtime/watcher.js";
import type { Success, Verdict, Work } from "./operator.js";

const POKE_INTERVAL_SECONDS = 60;
const TIMEOUT_SECONDS = 7 * 86_400;

/** Airflow's rules for a sensor: what each poke means, and how long to wait for the next. */
export class Sensing {
  #verdict: Verdict | undefined;
  #pokes: number;
  readonly #since: number;

  constructor(private readonly work: Work) {
    this.#pokes = work.attempt.postponed?.count ?? 0;
    this.#since = work.attempt.postponed?.since ?? Date.now();
  }

  /** Takes a poke's result. If there is to be another on this attempt, waits until it is due and says so. */
  readonly again = async (poke: CallResult): Promise<boolean> => {
    this.#pokes++;
    this.#verdict = this.#judge(poke) ?? this.#timeOut();
    if (this.#verdict) return false;
    const seconds = this.#pause();
    this.work.note(`Not yet. The next poke is in ${Number(seconds.toFixed(3))} s`);
    if (this.work.args.mode === "reschedule" || this.work.args.deferrable === true) {
      this.#verdict = { kind: "postponed", why: "reschedule", seconds };
      return false;
    }
    this.#verdict = INTERRUPTED;
    if (await this.work.wait(seconds)) this.#verdict = undefined;
    return this.#verdict === undefined;
  };

  /** For a sensor that pokes from the worker. A poke gives whether it is satisfied, or how it ends. */
  async poll(poke: () => Promise<CallResult | boolean>): Promise<Verdict> {
    for (;;) {
      const result = await poke();
      const goesOn = await this.again(
        typeof result === "boolean" ? { kind: "returned", truthy: result } : result,
      );
      if (!goesOn) return this.verdict();
    }
  }

  /** For a sensor that knows how long it must wait. */
  postpone(seconds: number, why: "reschedule" | "slow_down" = "reschedule"): Exclude<Verdict, Success> {
    const left = (this.#seconds("timeout") ?? TIMEOUT_SECONDS) - this.#elapsed;
    return this.#timeOut() ?? { kind: "postponed", why, seconds: Math.min(seconds, left + 0.001) };
  }

  /** `ending` is what ended the poking, should no poke have decided. */
  verdict(ending: Verdict = INTERRUPTED): Verdict {
    const isOpen = this.#verdict === undefined || this.#verdict === INTERRUPTED;
    if (this.#verdict === undefined && this.work.hasTimedOut && this.#isLenient) {
      return { kind: "skipped", reason: "A poke ran past the task's execution_timeout" };
    }
    return isOpen ? ending : (this.#verdict as Verdict);
  }

  get #isLenient(): boolean {
    return this.work.args.soft_fail === true || this.work.args.never_fail === true;
  }

  get #elapsed(): number {
    return (Date.now() - this.#since) / 1000;
  }

  #judge(poke: CallResult): Verdict | undefined {
    if (poke.kind === "interrupted") return this.verdict();
    if (poke.kind === "failed") return this.#judgeFailure(poke);
    if (poke.kind === "postponed") return this.postpone(poke.seconds, poke.why);
    if (poke.kind !== "returned") return poke;
    return poke.truthy ? { kind: "success", value: poke.value, added: poke.added } : undefined;
  }

  #judgeFailure(failure: Failed): Verdict | undefined {
    const { silent_fail, never_fail } = this.work.args;
    if (!failure.final && silent_fail === true) return undefined;
    const skips = failure.final ? this.#isLenient : never_fail === true;
    return skips ? { kind: "skipped", reason: failure.error } : failure;
  }

  #timeOut(): Exclude<Verdict, Success> | undefined {
    const timeout = this.#seconds("timeout") ?? TIMEOUT_SECONDS;
    if (this.#elapsed <= timeout) return undefined;
    const error = `The sensor was still not satisfied after its timeout of ${timeout} s`;
    return this.work.args.soft_fail === true
      ? { kind: "skipped", reason: error }
      : { kind: "failed", error, final: true };
  }

  #pause(): number {
    const interval = this.#seconds("poke_interval") ?? POKE_INTERVAL_SECONDS;
    if (this.work.args.exponential_backoff !== true) return interval;
    const least = Math.max(Math.floor(interval * 2 ** Math.min(this.#pokes - 2, 64)), 1);
    const left = (this.#seconds("timeout") ?? TIMEOUT_SECONDS) - Math.floor(this.#elapsed);
    const longest = this.#seconds("max_wait") || Number.POSITIVE_INFINITY;
    return Math.max(0, Math.min(least + Math.floor(Math.random() * least), left, longest));
  }

  #seconds(name: string): number | undefined {
    const seconds = this.work.args[name];
    return typeof seconds === "number" ? seconds : undefined;
  }
}
