import type { Ask, Attempt, Outcome } from "../../model/attempt.js";
import { UserError } from "../../model/user-error.js";
import type { AttemptListener } from "../execution.js";
import type { Query, Reply, ToEngine, ToWorker } from "./protocol.js";
import type { Session } from "./session.js";

/** An engine, as a worker sees it. */
export class Client {
  /** By the engine's tokens. */
  readonly attempts = new Map<number, HeldAttempt>();
  readonly runs = new Set<string>();
  /** The slots taken by attempts that it started, and so counts itself. */
  counted = 0;
  /** What it was last told that it may use. */
  room: number | undefined;
  /** The store has shown it to be alive, since this worker was last out of touch. */
  isTrusted = true;
  /** Another has taken its runs over. */
  isDeposed = false;
  /** All its workers, when its last beat could vouch for that. */
  workers: readonly string[] | null = null;

  constructor(readonly session: Session<ToEngine, ToWorker>) {}
}

let questionCount = 0;

/** An attempt on a worker, from its start until its result is in the store. It may outlive its engine. */
export class HeldAttempt implements AttemptListener {
  outcome: Outcome | undefined;
  isCancelled = false;
  /** Undefined once nobody wants the result. */
  client: Client | undefined;
  token: number;
  #hasStarted = false;
  readonly #questions = new Map<number, { query: Query; settle(reply: Reply): void }>();

  constructor(
    readonly attempt: Attempt,
    /** Engines count their tokens apart, so the worker has its own. */
    readonly ownToken: number,
    client: Client,
    private readonly asking: Map<number, HeldAttempt>,
  ) {
    this.token = attempt.token;
    this.client = client;
    client.attempts.set(attempt.token, this);
  }

  started(): void {
    this.#hasStarted = true;
    this.#tell(["started", this.token]);
  }

  readonly ask: Ask = async (kind, query) => {
    const question = ++questionCount;
    const reply = await new Promise<Reply>((settle) => {
      this.#questions.set(question, { query: [kind, query], settle });
      this.asking.set(question, this);
      if (!this.isCancelled) this.#tell(["ask", this.token, question, kind, query]);
      else this.refuseQuestions();
    });
    if ("error" in reply) throw new UserError(reply.error);
    return reply.value as never;
  };

  answer(question: number, reply: Reply): void {
    this.#questions.get(question)?.settle(reply);
    this.#questions.delete(question);
    this.asking.delete(question);
  }

  refuseQuestions(): void {
    for (const question of this.#questions.keys())
      this.answer(question, { error: "this try has been stopped" });
  }

  finish(outcome: Outcome): void {
    this.outcome = outcome;
    this.#tell(["finished", this.token, outcome]);
  }

  /** Tells the new engine all that the former one may have taken with it. */
  handTo(client: Client, token: number): void {
    this.client?.attempts.delete(this.token);
    this.client = client;
    this.token = token;
    client.attempts.set(token, this);
    if (this.#hasStarted) this.started();
    for (const [question, { query }] of this.#questions) this.#tell(["ask", token, question, ...query]);
    if (this.outcome) this.finish(this.outcome);
  }

  #tell(message: ToEngine): void {
    if (!this.client?.isDeposed) this.client?.session.post(message);
  }
}

/** The same for one start of a task, whichever engine describes it. */
export function identityOf({ runId, task, mapIndex, tryNumber, postponed }: Attempt): string {
  return `${runId} ${task} ${mapIndex} ${tryNumber} ${postponed?.count ?? 0}`;
}
