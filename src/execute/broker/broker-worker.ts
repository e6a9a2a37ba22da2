import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Attempt, Outcome } from "../../model/attempt.js";
import { HeldResults } from "../held-results.js";
import type { Worker } from "../worker.js";
import { type Broker, Exchange, type Party } from "./exchange.js";
import { Client, HeldAttempt, identityOf } from "./held-attempt.js";
import {
  BEAT_MS,
  type Beat,
  type EngineBeat,
  GIVE_UP_BEATS,
  KEEP_ORPHANS_BEATS,
  type Letter,
  OUT_OF_TOUCH_BEATS,
  type ToEngine,
  type ToWorker,
  type WorkerBeat,
} from "./protocol.js";
import { Session } from "./session.js";
import { Slots } from "./slots.js";

/** How long a worker that is stopping waits to hear that its last results are in the store. */
const LAST_WORD_BEATS = 2;
const UNSTARTED: Outcome = { kind: "unstarted" };

export interface BrokerWorkerOptions {
  readonly broker: Broker;
  readonly queues: readonly string[];
  readonly slots: number;
  /** Attempts shorter than this are sent ahead of a free slot: see `Slots`. */
  readonly quickMs?: number;
  /** Asks the store. So an engine that was deposed, or that uses a copy of the database, gets no work done here. */
  isAlive(engineId: string): Promise<boolean>;
}

/** Gives a `Worker` the attempts that engines send through the broker. */
export class BrokerWorker implements Party {
  readonly role = "worker";
  readonly id = `worker-${randomBytes(8).toString("hex")}`;
  readonly #exchange: Exchange;
  readonly #slots: Slots<HeldAttempt>;
  readonly #clients = new Map<string, Client>();
  readonly #endedSessions = new Set<string>();
  readonly #refused = new Set<string>();
  /** Engines that the store is being asked about. */
  readonly #vetting = new Set<string>();
  readonly #running = new Set<HeldAttempt>();
  readonly #asking = new Map<number, HeldAttempt>();
  readonly #onIdle: (() => void)[] = [];
  readonly #results = new HeldResults<[HeldAttempt, Outcome]>(
    () => this.worker.queued + this.#slots.waiting,
    ([held, outcome]) => held.finish(outcome),
  );
  #tokenCount = 0;
  #state: "working" | "draining" | "leaving" = "working";
  #isOutOfTouch = false;

  private constructor(
    private readonly worker: Worker,
    private readonly options: BrokerWorkerOptions,
    namespace: string,
  ) {
    this.#slots = new Slots(options.slots, options.quickMs);
    this.#exchange = new Exchange(options.broker, namespace, this.id, this);
  }

  static async start(worker: Worker, options: BrokerWorkerOptions): Promise<BrokerWorker> {
    return new BrokerWorker(worker, options, await options.broker.namespace());
  }

  /** Takes no more attempts, and resolves once the result of each that it has is in the store. */
  drain(): Promise<void> {
    this.#state = "draining";
    void this.#exchange.announce();
    return new Promise((resolve) => {
      this.#onIdle.push(resolve);
      this.#review();
    });
  }

  /** Kills what still runs, which the engine then starts elsewhere. */
  async stop(): Promise<void> {
    const drained = this.drain();
    this.#cancel(this.#running);
    await this.worker.stop();
    let timer: NodeJS.Timeout | undefined;
    const patience = LAST_WORD_BEATS * BEAT_MS;
    await Promise.race([drained, new Promise((resolve) => (timer = setTimeout(resolve, patience)))]);
    clearTimeout(timer);
    this.#state = "leaving";
    await this.#exchange.close();
  }

  beat(): WorkerBeat {
    const { queues, slots } = this.options;
    const sessions = [...this.#clients].map(([id, { session }]) => [
      id,
      { session: session.id, read: session.read },
    ]);
    return {
      ...{ of: "worker", host: hostname(), queues, slots, running: this.#slots.taken },
      isDraining: this.#state !== "working",
      refused: [...this.#refused],
      isLeaving: this.#state === "leaving",
      sessions: Object.fromEntries(sessions),
    };
  }

  watch(): void {
    const wasOutOfTouch = this.#isOutOfTouch;
    this.#isOutOfTouch = this.#exchange.silentBeats > OUT_OF_TOUCH_BEATS;
    if (!this.#isOutOfTouch || wasOutOfTouch) return;
    if (this.#running.size > 0)
      this.options.broker.warn("This worker has lost touch, so it kills its tasks. They will run again.");
    for (const client of this.#clients.values()) client.isTrusted = false;
    this.#cancel(this.#running);
    this.#review();
  }

  tick(): void {
    this.#refused.clear();
    this.#slots.endStreamIfIdle();
    for (const client of this.#clients.values()) {
      const isOwed = client.attempts.size > 0 && !client.isDeposed;
      const patience = client.isDeposed ? GIVE_UP_BEATS : KEEP_ORPHANS_BEATS;
      if (++client.session.silence < patience) continue;
      if (isOwed) this.options.broker.warn("No server has taken up the tasks here, so they are stopped.");
      this.#forget(client);
    }
  }

  hear(id: string, beat: Beat): void {
    if (beat.of !== "engine") return;
    const own = beat.sessions[this.id];
    const client = this.#clients.get(id);
    if (client?.isDeposed) return;
    if (beat.isDone) {
      if (client) this.#forget(client);
      return;
    }
    if (client && client.session.id === own?.session) {
      client.session.heard(own.read);
      client.workers = workersOf(beat);
      if (!client.isTrusted) void this.#vet(id, own.session, client.workers);
      this.#review();
      return;
    }
    if (client) this.#part(client);
    if (!own) return;
    if (this.#endedSessions.has(own.session)) {
      this.#refused.add(own.session);
      void this.#exchange.announce();
    } else void this.#vet(id, own.session, workersOf(beat));
  }

  read(id: string, letter: Letter): void {
    // After a freeze, a job may come before any timer does.
    this.watch();
    this.#clients.get(id)?.session.receive(letter);
    this.#review();
  }

  async #vet(id: string, sessionId: string, workers: Client["workers"]): Promise<void> {
    if (this.#vetting.has(id)) return;
    this.#vetting.add(id);
    // If the store cannot say, it is asked again at the engine's next beat.
    const isAlive = await this.options.isAlive(id).catch(() => false);
    this.#vetting.delete(id);
    this.watch();
    if (!isAlive || this.#isOutOfTouch || this.#endedSessions.has(sessionId)) return;
    const client: Client =
      this.#clients.get(id) ??
      new Client(
        new Session<ToEngine, ToWorker>(this.#exchange, id, sessionId, (told) => this.#obey(client, told)),
      );
    client.isTrusted = true;
    client.workers = workers;
    this.#clients.set(id, client);
    void this.#exchange.announce();
    this.#review();
  }

  #obey(client: Client, message: ToWorker): void {
    if (client.isDeposed) return;
    switch (message[0]) {
      case "open":
        client.runs.add(message[1].id);
        this.worker.openRun(message[1]);
        break;
      case "close":
        this.#closeRun(client, message[1]);
        break;
      case "start":
        void this.#carryOut(client, message[1]);
        break;
      case "cancel":
        this.#cancel([client.attempts.get(message[1]) ?? []].flat());
        break;
      case "answer":
        this.#asking.get(message[1])?.answer(message[1], message[2]);
        break;
      case "recorded":
        for (const token of message[1]) client.attempts.delete(token);
        break;
      case "inherit":
        this.#handOver(client, message[1], message[2], message[3]);
        break;
    }
  }

  async #carryOut(client: Client, attempt: Attempt): Promise<void> {
    if (!this.#takesFrom(client)) {
      this.#review();
      client.session.post(["finished", attempt.token, UNSTARTED]);
      return;
    }
    const held = new HeldAttempt(attempt, ++this.#tokenCount, client, this.#asking);
    this.#running.add(held);
    const outcome = await (attempt.callback ? this.#run(held) : this.#runInSlot(held, client));
    this.#running.delete(held);
    // First, so that the engine knows of less room before it places an unstarted attempt again.
    this.#review();
    this.#results.add([held, outcome]);
  }

  async #runInSlot(held: HeldAttempt, client: Client): Promise<Outcome> {
    client.counted++;
    let outcome = UNSTARTED;
    const turn = this.#slots.take(held);
    if (turn === true || (await turn)) {
      const since = performance.now();
      if (!held.isCancelled) outcome = await this.#run(held);
      this.#slots.giveBack(performance.now() - since);
    }
    client.counted--;
    return outcome;
  }

  async #run(held: HeldAttempt): Promise<Outcome> {
    const outcome = await this.worker.carryOut({ ...held.attempt, token: held.ownToken }, held);
    // A task fails when its questions are refused, but that is no fault of its own.
    return held.isCancelled && outcome.kind === "failed" ? { kind: "lost" } : outcome;
  }

  #handOver(heir: Client, search: number, formerId: string | null, wanted: readonly Attempt[]): void {
    const former = this.#clients.get(formerId ?? "");
    if (former && !former.isDeposed) {
      former.isDeposed = true;
      former.session.silence = 0;
    }
    const orphans = new Map<string, HeldAttempt>();
    for (const client of this.#clients.values()) {
      if (client === heir) continue;
      for (const held of client.attempts.values())
        if (!held.attempt.callback) orphans.set(identityOf(held.attempt), held);
    }
    const found = wanted.filter((attempt) => orphans.has(identityOf(attempt)));
    heir.session.post(["holding", search, found.map(({ token }) => token), former?.workers ?? null]);
    for (const attempt of found) orphans.get(identityOf(attempt))?.handTo(heir, attempt.token);
  }

  #cancel(attempts: Iterable<HeldAttempt>): void {
    for (const held of attempts) {
      held.isCancelled = true;
      this.#slots.turnAway(held);
      this.worker.cancel(held.ownToken);
      held.refuseQuestions();
    }
  }

  #forget(client: Client): void {
    this.#part(client);
    void this.#exchange.clearAway(client.session.peer);
  }

  #part(client: Client): void {
    this.#clients.delete(client.session.peer);
    this.#endedSessions.add(client.session.id);
    void client.session.end(true);
    for (const held of client.attempts.values()) held.client = undefined;
    this.#cancel(client.attempts.values());
    for (const runId of client.runs) this.#closeRun(client, runId);
    this.#review();
  }

  #closeRun(client: Client, runId: string): void {
    client.runs.delete(runId);
    if (![...this.#clients.values()].some(({ runs }) => runs.has(runId))) this.worker.closeRun(runId);
  }

  #takesFrom(client: Client): boolean {
    return this.#state === "working" && client.isTrusted;
  }

  /** Tells each engine of a change in its room, and whoever waits for a drain that it is over. */
  #review(): void {
    let isIdle = this.#running.size === 0;
    for (const client of this.#clients.values()) {
      isIdle &&= client.attempts.size === 0;
      // An engine that has gone would only pile these up.
      if (client.isDeposed || client.session.silence > 2) continue;
      const room = this.#takesFrom(client) ? Math.max(this.#slots.wanted + client.counted, 0) : 0;
      if (room !== client.room) client.session.post(["room", room]);
      client.room = room;
    }
    if (isIdle) for (const notify of this.#onIdle.splice(0)) notify();
  }
}

function workersOf({ isAccountedFor, sessions }: EngineBeat): string[] | null {
  return isAccountedFor ? Object.keys(sessions) : null;
}
