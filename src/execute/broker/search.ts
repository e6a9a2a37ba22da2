import type { Attempt } from "../../model/attempt.js";

/** The search among the workers for attempts that an engine which has gone left running. */
export class Search {
  /** Those that no worker has owned up to, by token. */
  readonly missing: Map<number, Attempt>;
  readonly cancelled = new Set<number>();
  /** By worker: all the former engine's workers, if it could say. */
  readonly #answers = new Map<string, readonly string[] | null>();

  constructor(
    readonly former: string | null,
    attempts: readonly Attempt[],
  ) {
    this.missing = new Map(attempts.map((attempt) => [attempt.token, attempt]));
  }

  answered(worker: string, others: readonly string[] | null): void {
    this.#answers.set(worker, others);
  }

  /**
   * What became of the missing attempts, once that can be told. They never started if every worker of the former
   * engine vouches for that. `suspects` are the living workers that may hold them, once all have had time to be heard.
   */
  verdict(suspects: readonly string[] | undefined): "unstarted" | "lost" | undefined {
    const known = [...this.#answers.values()].flatMap((others) => others ?? []);
    if (known.length > 0 && known.every((worker) => this.#answers.has(worker)))
      return known.every((worker) => this.#answers.get(worker)) ? "unstarted" : "lost";
    return suspects?.every((worker) => this.#answers.has(worker)) ? "lost" : undefined;
  }
}
