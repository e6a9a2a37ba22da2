import { Heap } from "heap-js";
import type { TaskSettings } from "../../model/dag.js";
import { Fifo } from "../fifo.js";
import type { Instance } from "../run/instance.js";
import type { Capacity } from "./capacity.js";
import { type Crew, missingWorker } from "./crew.js";
import { type Claim, GateRegistry } from "./gate-registry.js";
import { byPriorityThenWait, Gate, RateGate, type Waiter } from "./gates.js";
import { rankOf } from "./ranks.js";

/** The ready instances of one task in one run. They face the same limits, so they wait as one. */
export interface Queue extends Waiter {
  ticket: number;
  readonly weight: number;
  readonly inLanes: boolean;
  readonly settings: TaskSettings;
  readonly share: RunShare;
  readonly claims: readonly Claim<Queue>[];
  readonly rate: RateGate<Queue>;
  /** Behind a broker, the queue of the workers that it needs. */
  readonly workerQueue: string | undefined;
  instances: Fifo<Instance>;
  /** The gate in whose line it stands, or from which it was just called. */
  gate: Gate<Queue>;
}

/** One run's place in the dispatcher. */
export class RunShare {
  readonly queues = new Map<TaskSettings, Queue>();
  readonly gate: Gate<Queue>;

  constructor(
    readonly runId: string,
    maxActiveTasks: number,
  ) {
    this.gate = new Gate<Queue>(
      `one of the run's ${maxActiveTasks} max_active_tasks`,
      maxActiveTasks,
      // A task outside lanes must not wait for a million of them.
      (a, b) =>
        b.priority - a.priority ||
        Number(a.inLanes) - Number(b.inLanes) ||
        b.weight - a.weight ||
        a.ticket - b.ticket,
    );
  }

  /** Forgets all that is waiting. What is running keeps its claims. */
  dropQueued(): void {
    for (const queue of this.queues.values()) queue.instances = new Fifo();
    this.queues.clear();
  }
}

/** Leave to run one instance, held until its attempt has ended. */
export interface Turn {
  readonly instance: Instance;
  readonly queue: Queue;
  /** Behind a broker, the worker on which it holds a slot. */
  readonly worker?: string;
  holdsPermit: boolean;
}

/**
 * Decides who may start. A queue that a limit holds back stands in that limit's line and costs nothing
 * until there is room. Each run puts forward one queue at a time, and a queue goes to the back after
 * each start, so at equal priority runs take turns however much each has waiting.
 */
export class Dispatcher {
  readonly gates: GateRegistry<Queue>;
  private readonly candidates = new Heap<Queue>(byPriorityThenWait);
  private readonly stirred = new Set<Gate<Queue>>();
  private readonly awaitingTime = new Set<RateGate<Queue>>();
  private running = 0;
  private nextTicket = 0;

  /** With a `crew`, its slots take the place of `parallelism`. */
  constructor(
    private readonly capacity: Capacity,
    readonly crew?: Crew<Queue>,
  ) {
    this.gates = new GateRegistry(capacity);
  }

  enqueue(share: RunShare, instance: Instance): void {
    const queue = share.queues.get(instance.node.settings) ?? this.openQueue(share, instance);
    queue.instances.push(instance);
  }

  /** Every instance that may start now. */
  takeTurns(now: number): Turn[] {
    for (const gate of this.stirred) this.call(gate, now);
    for (const gate of this.crew?.gates.values() ?? []) this.call(gate, now);
    for (const gate of this.awaitingTime) this.call(gate, now);
    this.stirred.clear();
    const turns: Turn[] = [];
    while (this.crew ? !this.crew.isFull : this.running < this.capacity.parallelism) {
      const queue = this.candidates.pop();
      if (!queue) break;
      const calledFrom = queue.gate;
      if (calledFrom.called === queue) calledFrom.called = undefined;
      const turn = this.offerTurn(queue, now);
      if (turn) turns.push(turn);
      this.call(calledFrom, now);
      this.call(queue.gate, now);
    }
    return turns;
  }

  /** For an attempt that another engine started. It counts against every limit, whether or not there is room. */
  seizeTurn(share: RunShare, instance: Instance): Turn {
    return this.grant(this.newQueue(share, instance), instance, undefined);
  }

  /** When a rate limit next lets a waiting task start. */
  nextOpening(now: number): number {
    let soonest = Infinity;
    for (const gate of this.awaitingTime) {
      if (gate.line.length === 0) this.awaitingTime.delete(gate);
      else if (!gate.called) soonest = Math.min(soonest, gate.opensAt(now));
    }
    return soonest;
  }

  /** The task has made its request, or has had time to: its start now ages out of the rate limit. */
  spendPermit(turn: Turn, now: number): void {
    if (turn.holdsPermit) turn.queue.rate.spendPermit(now);
    turn.holdsPermit = false;
  }

  release(turn: Turn, now: number): void {
    this.running--;
    if (turn.worker) this.crew?.giveBack(turn.worker);
    this.spendPermit(turn, now);
    for (const { gate, slots } of turn.queue.claims) {
      if (gate instanceof RateGate) continue;
      gate.used -= slots;
      if (gate.line.length > 0) this.stirred.add(gate);
    }
  }

  /** Holds back everything on the turn's rate limit, or its own task if it has none. */
  pause({ queue }: Turn, until: number): void {
    queue.rate.pausedUntil = Math.max(queue.rate.pausedUntil, until);
  }

  /** What a queued task waits for. */
  explain(queue: Queue): string {
    const { workerQueue } = queue;
    if (workerQueue !== undefined && !this.crew?.serves(workerQueue)) return missingWorker(workerQueue);
    const full = queue.claims.find(({ gate, slots }) => gate.used + slots > gate.capacity)?.gate;
    const gate = queue.gate === queue.rate ? queue.rate : full;
    if (!gate && this.crew) return this.crew.gateOf(queue.settings.queue).description;
    return gate?.description ?? `one of the ${this.capacity.parallelism} slots that parallelism allows`;
  }

  private openQueue(share: RunShare, instance: Instance): Queue {
    const queue = this.newQueue(share, instance);
    share.queues.set(queue.settings, queue);
    this.stand(queue, share.gate);
    this.stirred.add(share.gate);
    return queue;
  }

  private newQueue(share: RunShare, { node }: Instance): Queue {
    const { graph } = node.frame.run;
    const { settings, vertex } = node;
    const { inheritedPriority, weight } = rankOf(graph, vertex);
    const { claims, rate } = this.gates.claimsOf(graph.dag.id, share.runId, vertex.task, settings);
    const workerQueue = this.crew && vertex.task.operator !== "empty" ? settings.queue : undefined;
    if (this.crew && workerQueue !== undefined)
      claims.unshift({ gate: this.crew.gateOf(workerQueue), slots: 1 });
    return {
      priority: Math.max(settings.priority, inheritedPriority),
      ticket: this.nextTicket++,
      weight,
      inLanes: vertex.task.inLanes !== undefined,
      settings,
      share,
      claims: [{ gate: share.gate, slots: 1 }, ...claims],
      rate,
      workerQueue,
      instances: new Fifo(),
      gate: share.gate,
    };
  }

  private offerTurn(queue: Queue, now: number): Turn | undefined {
    if (this.closeIfEmpty(queue)) return undefined;
    const barrier = queue.claims.find(({ gate, slots }) => {
      // The first in line keeps its place even while it waits for more slots than the newcomer needs.
      const first = gate.line.peek();
      return !gate.hasRoom(slots, now) || (first !== undefined && gate.order(first, queue) < 0);
    });
    if (barrier) {
      this.stand(queue, barrier.gate);
      return undefined;
    }
    const instance = queue.instances.shift() as Instance;
    queue.ticket = this.nextTicket++;
    if (!this.closeIfEmpty(queue)) this.stand(queue, queue.share.gate);
    const worker = queue.workerQueue === undefined ? undefined : this.crew?.freest(queue.workerQueue);
    return this.grant(queue, instance, worker);
  }

  private grant(queue: Queue, instance: Instance, worker: string | undefined): Turn {
    this.running++;
    if (worker) this.crew?.take(worker);
    for (const { gate, slots } of queue.claims) gate.used += slots;
    return { instance, queue, worker, holdsPermit: queue.settings.rateLimit !== undefined };
  }

  private closeIfEmpty(queue: Queue): boolean {
    while (queue.instances.peek()?.queued === false) queue.instances.shift();
    if (queue.instances.size > 0) return false;
    if (queue.share.queues.get(queue.settings) === queue) queue.share.queues.delete(queue.settings);
    return true;
  }

  private stand(queue: Queue, gate: Gate<Queue>): void {
    queue.gate = gate;
    gate.line.push(queue);
    if (gate instanceof RateGate) this.awaitingTime.add(gate);
  }

  /** Makes the first in a gate's line a candidate, if there is room for it and none better has been called. */
  private call(gate: Gate<Queue>, now: number): void {
    const first = gate.line.peek();
    if (!first || (gate.called && gate.order(gate.called, first) <= 0)) return;
    const claim = first.claims.find((each) => each.gate === gate) as Claim<Queue>;
    // A queue whose run has gone must not hold up the line.
    if (first.instances.size > 0 && !gate.hasRoom(claim.slots, now)) return;
    gate.called = gate.line.pop();
    this.candidates.push(first);
  }
}
