import type { Exchange } from "./exchange.js";
import type { Letter } from "./protocol.js";

/** A letter that the peer has not read after this many of its beats went down with the broker. */
const RESEND_BEATS = 2;

interface Sent<Message> {
  readonly number: number;
  readonly messages: readonly Message[];
  copies: number;
}

/** One end of a session. Messages arrive once and in order, even if the broker is flushed under them. */
export class Session<Out, In> {
  /** How many of the peer's letters have been read. */
  read = 0;
  /** This process's ticks since the peer last beat. */
  silence = 0;
  #batch: Out[] = [];
  #isDue = false;
  #sent = 0;
  #unread: Sent<Out>[] = [];
  #stuckBeats = 0;
  readonly #early = new Map<number, readonly In[]>();
  #hasEnded = false;

  constructor(
    private readonly exchange: Pick<Exchange, "send" | "isUntaken">,
    readonly peer: string,
    readonly id: string,
    private readonly deliver: (message: In) => void,
  ) {}

  /** What is posted in one turn of the event loop goes as one job. */
  post(message: Out): void {
    this.#batch.push(message);
    if (!this.#isDue) setImmediate(() => this.flush());
    this.#isDue = true;
  }

  /** For a message that can wait for the next to go, or for a `flush`. */
  postLater(message: Out): void {
    this.#batch.push(message);
  }

  flush(): void {
    this.#isDue = false;
    if (this.#batch.length === 0 || this.#hasEnded) return;
    const sent = { number: ++this.#sent, messages: this.#batch, copies: 0 };
    this.#batch = [];
    this.#unread.push(sent);
    this.#send(sent);
  }

  receive({ session, number, read, messages }: Letter): void {
    if (session !== this.id || number <= this.read || this.#hasEnded) return;
    this.#forgetUpTo(read);
    this.#early.set(number, messages as readonly In[]);
    for (let next = this.#early.get(this.read + 1); next; next = this.#early.get(this.read + 1)) {
      this.#early.delete(++this.read);
      for (const message of next) this.deliver(message);
    }
  }

  /** The peer's beat says how far it has read. */
  heard(read: number): void {
    this.silence = 0;
    this.#forgetUpTo(read);
    if (this.#unread.length === 0) return;
    // Ever more rarely, in case the letter is only large or the peer busy.
    if (++this.#stuckBeats < RESEND_BEATS || !Number.isInteger(Math.log2(this.#stuckBeats))) return;
    if (this.#stuckBeats === 4 * RESEND_BEATS) this.#stuckBeats /= 2;
    for (const sent of this.#unread) this.#send(sent);
  }

  /** Resolves to the messages that the peer is known never to have seen. `wasTold`: its last word on that is in. */
  async end(wasTold = false): Promise<Out[]> {
    this.#hasEnded = true;
    // Of a letter that was sent twice, the first copy may have been taken.
    const isUnseen = ({ number, copies }: Sent<Out>): boolean | Promise<boolean> =>
      wasTold || (copies === 1 && this.exchange.isUntaken(this.peer, this.#jobId(number, copies)));
    const unseen = await Promise.all(this.#unread.map(isUnseen));
    return [
      ...this.#unread.flatMap(({ messages }, index) => (unseen[index] ? messages : [])),
      ...this.#batch,
    ];
  }

  #send(sent: Sent<Out>): void {
    const { number, messages } = sent;
    const letter = { session: this.id, number, read: this.read, messages };
    this.exchange.send(this.peer, this.#jobId(number, ++sent.copies), letter);
  }

  #jobId(number: number, copy: number): string {
    return `${this.id}-${number}-${copy}`;
  }

  #forgetUpTo(read: number): void {
    if ((this.#unread[0]?.number ?? Infinity) > read) return;
    this.#unread = this.#unread.filter(({ number }) => number > read);
    this.#stuckBeats = 0;
  }
}
