import type { Task, TaskSettings } from "../../model/dag.js";
import { parseRate, type Rate } from "../../model/rate.js";
import { type Capacity, DEFAULT_POOL } from "./capacity.js";
import { Gate, RateGate, type Waiter } from "./gates.js";

/** What each start takes from a gate. */
export interface Claim<W extends Waiter> {
  readonly gate: Gate<W>;
  readonly slots: number;
}

const NO_RATE: Rate = { count: Infinity, periodMs: 0 };

/** Finds the gates that a task must pass, so that all tasks under one limit meet at one gate. */
export class GateRegistry<W extends Waiter> {
  readonly pools = new Map<string, Gate<W>>();
  readonly rateLimits = new Map<string, RateGate<W>>();
  private readonly byDag = new Map<string, Map<string, Gate<W>>>();
  private readonly byRun = new Map<string, Map<string, Gate<W>>>();

  constructor({ pools, rateLimits }: Capacity) {
    for (const [name, slots] of pools) this.pools.set(name, new Gate(`a slot in the pool "${name}"`, slots));
    for (const [name, rate] of rateLimits)
      this.rateLimits.set(name, new RateGate(`the rate limit "${name}"`, rate));
  }

  claimsOf(
    dagId: string,
    runId: string,
    task: Task,
    settings: TaskSettings,
  ): { claims: Claim<W>[]; rate: RateGate<W> } {
    const claims: Claim<W>[] = [];
    const limitTask = (gates: Map<string, Gate<W>>, setting: string, capacity: number): void => {
      const gate = obtain(
        gates,
        `${setting} ${task.id}`,
        () => new Gate<W>(`the task's ${setting}`, capacity),
      );
      // A newer version of the DAG may have changed it.
      gate.capacity = capacity;
      claims.push({ gate, slots: 1 });
    };
    const ofDag = (): Map<string, Gate<W>> => obtain(this.byDag, dagId, () => new Map());
    const ofRun = obtain(this.byRun, runId, () => new Map());
    if (task.maxActivePerRun) limitTask(ofRun, "max_active_tis_per_dagrun", task.maxActivePerRun);
    if (task.maxActivePerDag) limitTask(ofDag(), "max_active_tis_per_dag", task.maxActivePerDag);
    const pool = this.pools.get(settings.pool ?? DEFAULT_POOL);
    if (pool) claims.push({ gate: pool, slots: settings.poolSlots });
    const rate = this.rateGate(settings.rateLimit, task, settings.rateLimit ? ofDag() : ofRun);
    claims.push({ gate: rate, slots: settings.rateLimit ? 1 : 0 });
    return { claims, rate };
  }

  forgetRun(runId: string): void {
    this.byRun.delete(runId);
  }

  /** A task with no rate limit still has a gate, which a "slow down" can close. */
  private rateGate(limit: string | undefined, task: Task, own: Map<string, Gate<W>>): RateGate<W> {
    const create = (): RateGate<W> =>
      limit === undefined
        ? new RateGate("a pause that the task asked for", NO_RATE)
        : new RateGate(`the task's rate limit of ${limit}`, parseRate(limit) as Rate);
    const named = limit === undefined ? undefined : this.rateLimits.get(limit);
    return named ?? (obtain(own, `rate ${limit} ${task.id}`, create) as RateGate<W>);
  }
}

function obtain<Item>(map: Map<string, Item>, key: string, create: () => Item): Item {
  const item = map.get(key) ?? create();
  map.set(key, item);
  return item;
}
