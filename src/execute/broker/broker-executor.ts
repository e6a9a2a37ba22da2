import type { Attempt, Outcome, RunInfo } from "../../model/attempt.js";
import { messageOf } from "../../model/user-error.js";
import type { WorkerStatus } from "../../model/worker-status.js";
import type { Executor, ExecutorListener, Remote } from "../executor.js";
import type { Broker, Exchange, Party } from "./exchange.js";
import {
  type Beat,
  type EngineBeat,
  GIVE_UP_BEATS,
  type Letter,
  type Query,
  type Reply,
  type ToEngine,
} from "./protocol.js";
import { RemoteWorker } from "./remote-worker.js";
import { Search } from "./search.js";
import { WaitingCallbacks } from "./waiting-callbacks.js";

const OPEN_AGAIN_MS = 1000;

/** Carries out attempts on `dagfleet worker` processes. The engine gives each a free slot, so none waits in the broker. */
export class BrokerExecutor implements Executor, Remote, Party {
  readonly role = "engine";
  readonly remote = this;
  #exchange: Exchange | undefined;
  readonly #opening: Promise<void>;
  readonly #runs = new Map<string, RunInfo>();
  readonly #workers = new Map<string, RemoteWorker>();
  readonly #holders = new Map<number, RemoteWorker>();
  /** Results that their workers keep until they are in the store. */
  readonly #unrecorded = new Map<number, RemoteWorker>();
  /** Attempts that the store shows as running, and that may have started on no worker of this engine. */
  readonly #unaccounted = new Set<number>();
  readonly #searches = new Map<number, Search>();
  readonly #callbacks = new WaitingCallbacks();
  #searchCount = 0;
  #ticks = 0;
  #isStopped = false;

  constructor(
    private readonly broker: Broker,
    private readonly engineId: string,
    private readonly listener: ExecutorListener,
    /** Hears who is there, each second and when that changes. */
    private readonly onRoll: (workers: WorkerStatus[]) => void = () => {},
  ) {
    this.#opening = this.#open();
  }

  openRun(run: RunInfo): void {
    this.#runs.set(run.id, run);
    // A run that starts again may have another start time.
    for (const worker of this.#workers.values()) worker.close(run.id);
  }

  closeRun(runId: string): void {
    this.#runs.delete(runId);
    for (const worker of this.#workers.values()) worker.close(runId);
  }

  start(attempts: readonly Attempt[]): void {
    for (const attempt of attempts) {
      if (attempt.callback) this.#callbacks.add(attempt);
      else this.#hand(attempt, this.#workers.get(attempt.worker as string));
    }
    this.#placeCallbacks();
  }

  cancel(token: number): void {
    this.#holders.get(token)?.session.post(["cancel", token]);
    for (const search of this.#searches.values()) if (search.missing.has(token)) search.cancelled.add(token);
  }

  inherit(former: string | null, attempts: readonly Attempt[]): void {
    const id = ++this.#searchCount;
    this.#searches.set(id, new Search(former, attempts));
    for (const { token } of attempts) this.#unaccounted.add(token);
    for (const worker of this.#present()) worker.session.post(["inherit", id, former, attempts]);
  }

  recorded(tokens: readonly number[]): void {
    const byWorker = new Map<RemoteWorker, number[]>();
    for (const token of tokens) {
      const worker = this.#unrecorded.get(token);
      this.#unrecorded.delete(token);
      this.#unaccounted.delete(token);
      if (worker && !byWorker.get(worker)?.push(token)) byWorker.set(worker, [token]);
    }
    for (const [worker, own] of byWorker) {
      if (worker.room === 0) worker.session.post(["recorded", own]);
      else worker.session.postLater(["recorded", own]);
    }
  }

  /** The workers go on with what they have, for the engine that takes the runs up. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#opening;
    for (const { session } of this.#workers.values()) session.flush();
    await this.#exchange?.close();
  }

  beat(): EngineBeat {
    const sessions = [...this.#workers].map(([id, { session }]) => [
      id,
      { session: session.id, read: session.read },
    ]);
    return {
      of: "engine",
      sessions: Object.fromEntries(sessions),
      isAccountedFor: this.#unaccounted.size === 0,
      isDone: this.#isStopped && this.#holders.size + this.#unrecorded.size + this.#unaccounted.size === 0,
    };
  }

  tick(): void {
    this.#ticks++;
    for (const worker of this.#workers.values()) {
      if (++worker.session.silence < GIVE_UP_BEATS) worker.session.flush();
      else void this.#part(worker, "has not been heard from");
    }
    for (const { token } of this.#callbacks.expire()) this.listener.finished(token, { kind: "lost" });
    this.#placeCallbacks();
    this.#concludeSearches();
    this.#callRoll();
  }

  hear(id: string, beat: Beat): void {
    if (beat.of !== "worker") return;
    const worker = this.#workers.get(id);
    if (!worker) {
      if (beat.isLeaving) return;
      const exchange = this.#exchange as Exchange;
      this.#workers.set(
        id,
        new RemoteWorker(exchange, id, beat, (from, told) => this.#onMessage(from, told)),
      );
      exchange.announceSoon();
      return;
    }
    worker.beat = beat;
    const own = beat.sessions[this.engineId];
    const isNamed = own?.session === worker.session.id;
    worker.session.heard(isNamed ? own.read : 0);
    if (beat.isLeaving) void this.#part(worker, "has stopped", isNamed);
    else if (beat.refused.includes(worker.session.id)) void this.#part(worker, "had given this engine up");
  }

  read(id: string, letter: Letter): void {
    this.#workers.get(id)?.session.receive(letter);
  }

  async #open(): Promise<void> {
    const { Exchange } = await import("./exchange.js");
    while (!this.#isStopped && !this.#exchange) {
      try {
        this.#exchange = new Exchange(this.broker, await this.broker.namespace(), this.engineId, this);
      } catch (error) {
        this.broker.warn(`No task can be handed over: ${messageOf(error)}. dagfleet keeps trying.`);
        await new Promise((resolve) => setTimeout(resolve, OPEN_AGAIN_MS));
      }
    }
  }

  #present(): RemoteWorker[] {
    return [...this.#workers.values()].filter(({ room }) => room !== undefined);
  }

  #hand(attempt: Attempt, worker: RemoteWorker | undefined): void {
    const run = this.#runs.get(attempt.runId);
    if (!run || !worker) {
      this.listener.finished(attempt.token, { kind: run ? "unstarted" : "lost" });
      return;
    }
    this.#hold(attempt, worker);
    worker.start(attempt, run);
  }

  #hold(attempt: Attempt, worker: RemoteWorker): void {
    this.#holders.set(attempt.token, worker);
    worker.attempts.set(attempt.token, attempt);
  }

  #placeCallbacks(): void {
    if (this.#callbacks.isEmpty) return;
    for (const [attempt, worker] of this.#callbacks.place(this.#present())) this.#hand(attempt, worker);
  }

  #onMessage(worker: RemoteWorker, message: ToEngine): void {
    if (message[0] === "room") this.#onRoom(worker, message[1]);
    else if (message[0] === "holding") this.#onHolding(worker, message[1], message[2], message[3]);
    else if (message[0] === "ask")
      void this.#answer(worker, message[1], message[2], [message[3], message[4]]);
    else if (message[0] === "started") this.listener.started(message[1]);
    else if (!worker.attempts.has(message[1])) worker.session.postLater(["recorded", [message[1]]]);
    else {
      this.#unrecorded.set(message[1], worker);
      this.#finish(worker, message[1], message[2]);
    }
  }

  #finish(worker: RemoteWorker, token: number, outcome: Outcome): void {
    const attempt = worker.attempts.get(token);
    worker.attempts.delete(token);
    this.#holders.delete(token);
    if (attempt?.callback && outcome.kind === "unstarted") this.#callbacks.add(attempt);
    else this.listener.finished(token, outcome);
  }

  #onRoom(worker: RemoteWorker, room: number): void {
    const isNew = worker.room === undefined;
    worker.room = room;
    // So that a worker which is draining hears at once that it may go.
    if (room === 0) worker.session.flush();
    this.#offer();
    this.#placeCallbacks();
    if (!isNew) return;
    for (const [id, { former, missing }] of this.#searches)
      worker.session.post(["inherit", id, former, [...missing.values()]]);
    this.#callRoll();
  }

  #onHolding(
    worker: RemoteWorker,
    id: number,
    tokens: readonly number[],
    others: readonly string[] | null,
  ): void {
    const search = this.#searches.get(id);
    for (const token of tokens) {
      const attempt = search?.missing.get(token);
      const run = attempt && this.#runs.get(attempt.runId);
      if (run) worker.open(run);
      if (attempt) this.#hold(attempt, worker);
      search?.missing.delete(token);
      this.#unaccounted.delete(token);
      if (!attempt || search?.cancelled.has(token)) worker.session.post(["cancel", token]);
    }
    search?.answered(worker.id, others);
    this.#concludeSearches();
  }

  #concludeSearches(): void {
    for (const [id, search] of this.#searches) {
      const mayHold = ({ room, beat }: RemoteWorker): boolean =>
        room !== undefined || (search.former !== null && search.former in beat.sessions);
      const suspects = [...this.#workers.values()].filter(mayHold).map((worker) => worker.id);
      const kind = search.verdict(this.#ticks >= GIVE_UP_BEATS ? suspects : undefined);
      if (kind) for (const token of search.missing.keys()) this.listener.finished(token, { kind });
      if (kind || search.missing.size === 0) this.#searches.delete(id);
    }
  }

  async #answer(worker: RemoteWorker, token: number, question: number, query: Query): Promise<void> {
    const reply = await this.listener
      .askFor(token)(...query)
      .then(
        (value): Reply => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
    worker.session.post(["answer", question, reply]);
  }

  /** Ends the session, so that nothing more that the worker says in it counts. */
  async #part(worker: RemoteWorker, why: string, wasTold = false): Promise<void> {
    this.#workers.delete(worker.id);
    for (const token of worker.attempts.keys()) this.#unaccounted.add(token);
    this.#offer();
    this.#callRoll();
    const unseen = await worker.session.end(wasTold);
    const unstarted = new Set(unseen.map((message) => message[0] === "start" && message[1].token));
    if (worker.attempts.size > 0)
      this.broker.warn(`The worker on ${worker.beat.host} ${why}, and its tasks go to others.`);
    for (const token of worker.attempts.keys())
      this.#finish(worker, token, { kind: unstarted.has(token) ? "unstarted" : "lost" });
    if (!this.#isStopped && !this.#workers.has(worker.id)) await this.#exchange?.clearAway(worker.id);
  }

  #offer(): void {
    this.listener.offered?.(
      this.#present().map(({ id, beat, room = 0 }) => ({ id, queues: beat.queues, slots: room })),
    );
  }

  #callRoll(): void {
    const statusOf = ({ id, beat }: RemoteWorker): WorkerStatus => {
      const { host, queues, slots, running, isDraining } = beat;
      return { id, host, queues, slots, running, isDraining };
    };
    this.onRoll(this.#present().map(statusOf));
  }
}
