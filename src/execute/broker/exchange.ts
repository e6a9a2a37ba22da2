import { Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { messageOf } from "../../model/user-error.js";
import type { Cipher } from "../../store/cipher.js";
import type { BrokerAddress } from "./address.js";
import { BEAT_MS, type Beat, type Letter, SAME_KEY } from "./protocol.js";
import { brokerFault, connect, endingAt, RECONNECT_MS } from "./redis.js";

/** After this many beats with no echo, a connection that seems open is taken to be dead. */
const RECONNECT_BEATS = 4;

/** How a process reaches the others of its database. */
export interface Broker {
  readonly address: BrokerAddress;
  /** Resolves to what sets this database's keys apart from another's. */
  namespace(): Promise<string>;
  readonly cipher: Cipher;
  /** Tells the operator of trouble, and of its end. */
  warn(message: string): void;
}

export interface Party {
  readonly role: Beat["of"];
  beat(): Beat;
  /** One of its own beats has come back, and a beat's time has passed. */
  tick(): void;
  /** A beat's time has passed, whether or not the broker is there. */
  watch?(): void;
  hear(sender: string, beat: Beat): void;
  read(sender: string, letter: Letter): void;
}

interface Broadcast {
  readonly sender: string;
  /** By the sender's monotonic clock. */
  readonly at: number;
  readonly beat: Beat;
}

/** One process's connection to the broker. It seals all that goes out, and drops what does not unseal. */
export class Exchange {
  /** When the last beat that came back was sent. */
  #echoedAt = performance.now();
  #tickedAt = performance.now();
  #unechoed = 0;
  readonly #ending = new AbortController();
  readonly #prefix: string;
  readonly #redis: Redis;
  readonly #subscriber: Redis;
  readonly #inbox: Worker<string>;
  readonly #queues = new Map<string, Queue<string>>();
  readonly #heardAt = new Map<string, number>();
  readonly #timer: NodeJS.Timeout;
  #nextBeat: NodeJS.Immediate | undefined;
  #fault: string | undefined;
  #isListening = false;
  #hasWarnedOfKey = false;
  #isClosed = false;

  constructor(
    private readonly broker: Broker,
    namespace: string,
    private readonly id: string,
    private readonly party: Party,
  ) {
    this.#prefix = `dagfleet:${namespace}`;
    this.#redis = endingAt(this.#ending.signal, connect(broker.address)).on("error", this.#noteFault);
    this.#subscriber = connect(broker.address, { autoResubscribe: false }).on("error", this.#noteFault);
    this.#subscriber.on("message", (_, sealed) => this.#hear(sealed));
    this.#subscriber.on("ready", () => {
      const others = party.role === "engine" ? "worker" : "engine";
      this.#subscriber.subscribe(`${this.#prefix}:${others}`, `${this.#prefix}:${id}`).then(() => {
        this.#isListening = true;
        return this.announce();
      }, this.#noteFault);
    });
    this.#subscriber.on("close", () => (this.#isListening = false));
    this.#redis.on("ready", () => this.announce());
    this.#inbox = new Worker<string>(id, async ({ data }) => this.#read(data), {
      ...this.#queueOptions(),
      runRetryDelay: RECONNECT_MS,
    });
    // A flush takes a job from under its worker. The letter is sent again, and a lost connection is reported above.
    this.#inbox.on("error", () => {});
    this.#timer = setInterval(() => this.#onTime(), BEAT_MS);
  }

  /** How long this process has gone without proof that the others can hear it. */
  get silentBeats(): number {
    return (performance.now() - this.#echoedAt) / BEAT_MS;
  }

  /** Beats now, or not at all: a beat is worthless later. Others answer a newcomer once, so it must be listening. */
  async announce(): Promise<void> {
    if (this.#redis.status !== "ready" || !this.#isListening || this.#isClosed) return;
    const broadcast: Broadcast = { sender: this.id, at: performance.now(), beat: this.party.beat() };
    const sealed = this.#seal(broadcast, "beats");
    const publish = (to: string): Promise<number> => this.#redis.publish(`${this.#prefix}:${to}`, sealed);
    await Promise.all([publish(this.party.role), publish(this.id)]).catch(this.#noteFault);
  }

  /** One beat for all that happens in this turn of the event loop. */
  announceSoon(): void {
    this.#nextBeat ??= setImmediate(() => {
      this.#nextBeat = undefined;
      void this.announce();
    });
  }

  send(peer: string, jobId: string, letter: Letter): void {
    if (this.#isClosed) return;
    const options = { jobId, removeOnComplete: true, removeOnFail: true };
    this.#queueOf(peer)
      .add("letter", this.#seal([this.id, letter], peer), options)
      .catch(this.#noteFault);
  }

  /** Whether the job is still where the peer would fetch it from. */
  async isUntaken(peer: string, jobId: string): Promise<boolean> {
    const state = await this.#queueOf(peer).getJobState(jobId).catch(this.#noteFault);
    return state === "waiting";
  }

  /** Removes the queue of a process that has gone. If it is there after all, it is sent again what it missed. */
  async clearAway(peer: string): Promise<void> {
    const queue = this.#queueOf(peer);
    this.#queues.delete(peer);
    await queue.obliterate({ force: true }).catch(() => {});
    await queue.close();
  }

  /** Lets what has been sent go out first, if the broker is there to take it. */
  async close(): Promise<void> {
    if (this.#isClosed) return;
    clearInterval(this.#timer);
    const lastBeat = this.announce();
    this.#isClosed = true;
    const tidy = Promise.all([lastBeat, this.#inbox.close(true).then(() => this.clearAway(this.id))]);
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([tidy, new Promise((resolve) => (timer = setTimeout(resolve, BEAT_MS)))]);
    clearTimeout(timer);
    this.#subscriber.disconnect();
    this.#ending.abort();
  }

  #onTime(): void {
    if (++this.#unechoed % RECONNECT_BEATS === 0) {
      for (const redis of [this.#redis, this.#subscriber])
        if (redis.status === "ready") redis.disconnect(true);
    }
    this.party.watch?.();
    void this.announce();
  }

  #hear(sealed: string): void {
    const broadcast = this.#unseal<Broadcast>(sealed, "beats");
    if (!broadcast || this.#isClosed) return;
    const { sender, at, beat } = broadcast;
    // Only a replay goes back in time.
    if (at <= (this.#heardAt.get(sender) ?? 0)) return;
    // A newcomer need not wait a whole beat to learn who is there.
    if (sender !== this.id && !this.#heardAt.has(sender)) this.announceSoon();
    this.#heardAt.set(sender, at);
    if (sender === this.id) this.#onEcho(at);
    else this.party.hear(sender, beat);
  }

  #onEcho(sentAt: number): void {
    this.party.watch?.();
    this.#echoedAt = sentAt;
    this.#unechoed = 0;
    if (this.#fault) this.broker.warn(`The broker at ${this.broker.address.shown} answers again.`);
    this.#fault = undefined;
    const now = performance.now();
    if (now - this.#tickedAt < BEAT_MS * 0.9) return;
    // A late echo must not make the next seem early, or a busy process would take twice as long to give a peer up.
    this.#tickedAt = Math.max(this.#tickedAt + BEAT_MS, now - BEAT_MS / 2);
    this.party.tick();
  }

  #read(sealed: string): void {
    const letter = this.#unseal<[string, Letter]>(sealed, this.id);
    try {
      if (letter && !this.#isClosed) this.party.read(...letter);
    } catch (error) {
      // BullMQ would keep the error's text in Redis, in clear, and tell nobody.
      this.broker.warn(`A message from the broker could not be acted on: ${messageOf(error)}`);
    }
  }

  #seal(payload: unknown, to: string): string {
    return this.broker.cipher.encrypt(JSON.stringify(payload), `${this.#prefix} ${to}`);
  }

  #unseal<Payload>(sealed: string, to: string): Payload | undefined {
    try {
      return JSON.parse(this.broker.cipher.decrypt(sealed, `${this.#prefix} ${to}`));
    } catch {
      if (!this.#hasWarnedOfKey)
        this.broker.warn(`A message on the broker was not sealed with this key, and is ignored. ${SAME_KEY}`);
      this.#hasWarnedOfKey = true;
      return undefined;
    }
  }

  #queueOf(peer: string): Queue<string> {
    let queue = this.#queues.get(peer);
    if (!queue) {
      queue = new Queue<string>(peer, { ...this.#queueOptions(), streams: { events: { maxLen: 100 } } });
      this.#queues.set(peer, queue.on("error", this.#noteFault));
    }
    return queue;
  }

  #queueOptions(): { connection: Redis; prefix: string; skipVersionCheck: true } {
    return { connection: this.#redis, prefix: this.#prefix, skipVersionCheck: true };
  }

  readonly #noteFault = (error: unknown): void => {
    if (this.#fault !== undefined || this.#isClosed) return;
    this.#fault = brokerFault(this.broker.address, error);
    this.broker.warn(`No task can be handed over: ${this.#fault}. dagfleet keeps trying.`);
  };
}
