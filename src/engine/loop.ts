import { UserError } from "../model/user-error.js";

/**
 * Runs the engine's steps one at a time. All that arrives during a step waits for the next, which is
 * what groups many results into one commit.
 */
export class Loop {
  /** Rejects when the loop ends, which it does if a step fails. */
  readonly failure: Promise<never>;
  private fail: (error: unknown) => void = () => {};
  private readonly inbox: (() => void | Promise<void>)[] = [];
  private state: "idle" | "due" | "stepping" = "idle";
  private wokenMeanwhile = false;
  private readonly waiting = new Set<(error: unknown) => void>();
  private ended: { error: unknown } | undefined;

  constructor(private readonly step: () => Promise<void>) {
    this.failure = new Promise<never>((_, reject) => {
      this.fail = reject;
    });
    this.failure.catch(() => {});
  }

  /** Handles an event before the next step. */
  post(event: () => void | Promise<void>): void {
    this.inbox.push(event);
    this.wake();
  }

  /** Does `work` between two steps. Its error goes to the caller, and does not stop the loop. */
  call<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return this.unlessFailed((resolve, reject) =>
      this.post(() => Promise.resolve().then(work).then(resolve, reject)),
    );
  }

  /** A promise that also rejects when the loop fails, since nothing would settle it then. */
  unlessFailed<Result>(
    start: (resolve: (result: Result) => void, reject: (error: unknown) => void) => void,
  ): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      if (this.ended) reject(this.ended.error);
      else this.waiting.add(reject);
      const settle =
        <Settled>(done: (value: Settled) => void) =>
        (value: Settled) => {
          this.waiting.delete(reject);
          done(value);
        };
      start(settle(resolve), settle(reject));
    });
  }

  wake(): void {
    if (this.state === "stepping") this.wokenMeanwhile = true;
    if (this.state !== "idle") return;
    this.state = "due";
    setImmediate(() => this.turn().catch((error) => this.end(error)));
  }

  /** Resolves once no step is under way, and none will be. */
  async stop(): Promise<void> {
    await this.call(() => this.end(new UserError("dagfleet is stopping"))).catch(() => {});
  }

  /** Whoever still waits gets `error`. */
  private end(error: unknown): void {
    if (this.ended) return;
    this.ended = { error };
    for (const reject of this.waiting) reject(error);
    this.fail(error);
  }

  private async turn(): Promise<void> {
    if (this.ended) return;
    this.state = "stepping";
    this.wokenMeanwhile = false;
    for (const event of this.inbox.splice(0)) {
      if (this.ended) return;
      const pending = event();
      if (pending) await pending;
    }
    if (!this.ended) await this.step();
    if (this.ended) return;
    this.state = "idle";
    if (this.wokenMeanwhile) this.wake();
  }
}
