import { Gate, type Waiter } from "./gates.js";

/** What a worker offers to one engine. */
export interface Offer {
  readonly id: string;
  readonly queues: readonly string[];
  readonly slots: number;
}

/** The workers behind a broker, and how many of their slots are taken. */
export class Crew<W extends Waiter> {
  readonly gates = new Map<string, Gate<W>>();
  private offers: readonly Offer[] = [];
  private readonly taken = new Map<string, number>();

  update(offers: readonly Offer[]): void {
    this.offers = offers;
  }

  /** With no worker at all it is not, so that tasks which need none go on. */
  get isFull(): boolean {
    return this.offers.length > 0 && this.offers.every((offer) => this.free(offer) <= 0);
  }

  /** The queues that tasks wait on, and that no worker serves. */
  get unserved(): string[] {
    const waitedOn = [...this.gates].filter(([, gate]) => gate.line.length > 0);
    return waitedOn.map(([queue]) => queue).filter((queue) => !this.serves(queue));
  }

  serves(queue: string): boolean {
    return this.offers.some(({ queues }) => queues.includes(queue));
  }

  /** The worker of that queue with the most free slots, if any has one. */
  freest(queue: string): string | undefined {
    let best: string | undefined;
    let most = 0;
    for (const offer of this.offers) {
      const free = this.free(offer);
      if (free > most && offer.queues.includes(queue)) [best, most] = [offer.id, free];
    }
    return best;
  }

  take(worker: string): void {
    this.taken.set(worker, (this.taken.get(worker) ?? 0) + 1);
  }

  giveBack(worker: string): void {
    const left = (this.taken.get(worker) as number) - 1;
    if (left > 0) this.taken.set(worker, left);
    else this.taken.delete(worker);
  }

  gateOf(queue: string): Gate<W> {
    const gate = this.gates.get(queue) ?? new QueueGate(queue, this);
    this.gates.set(queue, gate);
    return gate;
  }

  private free({ id, slots }: Offer): number {
    return slots - (this.taken.get(id) ?? 0);
  }
}

/** A worker's slots serve all its queues, so a queue has no capacity of its own. */
class QueueGate<W extends Waiter> extends Gate<W> {
  constructor(
    private readonly queue: string,
    private readonly crew: Crew<W>,
  ) {
    super(`a free slot on a worker of the queue "${queue}"`, Infinity);
  }

  override hasRoom(): boolean {
    return this.crew.freest(this.queue) !== undefined;
  }
}

export function missingWorker(queue: string): string {
  return `a worker: none serves the queue "${queue}"`;
}
