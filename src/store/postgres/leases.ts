import { randomUUID } from "node:crypto";
import type { Lock } from "../backend.js";
import type { Answer, Connections, Pool, Row } from "./connections.js";
import { isOutOfReach, LeaseLost } from "./faults.js";

export const LEASE_MS = 6000;
const RENEW_EVERY_MS = 1000;
const SILENCE_MS = 10_000;

/** Nobody could renew while the server was down, so that time does not count. */
const HAS_RUN_OUT = `greatest(leases.renewed_at, pg_postmaster_start_time())
  < clock_timestamp() - interval '${LEASE_MS} milliseconds'`;

export class Lease implements Lock {
  private readonly losing = new AbortController();
  readonly lost: AbortSignal = this.losing.signal;

  constructor(
    /** No two leases ever have the same. */
    readonly epoch: number,
    /** By this process's steady clock: nobody can have taken it for `LEASE_MS` after this. */
    public renewedAt: number,
    readonly release: () => Promise<void>,
  ) {}

  lose(reason: Error = new LeaseLost()): void {
    this.losing.abort(reason);
  }
}

/**
 * Locks as rows, timed by the database's clock alone. A lease that has run out can still be renewed until someone
 * asks after it. That removes its row, so a holder that was seen dead stays dead.
 */
export class Leases {
  /** Its own connection, so that a renewal never waits behind other work. */
  private readonly pool: Pool;
  private readonly held = new Set<Lease>();
  private readonly watchers = new Set<(fault: Error | undefined) => void>();
  private timer: NodeJS.Timeout | undefined;
  private isOutOfReach = false;
  private lastFaultAt = -Infinity;

  constructor(private readonly connections: Connections) {
    this.pool = connections.newPool(1);
  }

  /** The returned attempt may be repeated: it finds its own lease again if only the answer was lost. */
  attempt(name: string): () => Promise<Lease | undefined> {
    const claim = randomUUID();
    return async () => {
      const askedAt = performance.now();
      const { rows } = await this.ask<{ epoch: number }>(
        `with free as (
          select where not exists (select from leases where name = $1 and claim <> $2 and not ($3 and ${HAS_RUN_OUT}))
        )
        insert into leases (name, claim, renewed_at) select $1, $2, clock_timestamp() from free
        on conflict (name) do update set epoch = excluded.epoch, claim = $2, renewed_at = clock_timestamp()
        where leases.claim = $2 or ($3 and ${HAS_RUN_OUT})
        returning epoch`,
        [name, claim, this.mayJudge],
      );
      return rows[0] && this.hold(rows[0].epoch, askedAt);
    };
  }

  async isHeld(name: string): Promise<boolean> {
    const { rows } = await this.ask(
      `with ended as (delete from leases where name = $1 and $2 and ${HAS_RUN_OUT} returning name)
      select from leases where name = $1 and not exists (select from ended)`,
      [name, this.mayJudge],
    );
    return rows.length > 0;
  }

  /** Marks those that are gone as lost. */
  async renew(): Promise<void> {
    const leases = [...this.held].filter(({ lost }) => !lost.aborted);
    const askedAt = performance.now();
    // A renewal does not wait for the disk, which could then cost a healthy leader its place.
    const { rows } = await this.ask<{ epoch: number }>(
      `update leases set renewed_at = clock_timestamp() where epoch = any($1)
      returning epoch, set_config('synchronous_commit', 'off', true)`,
      [leases.map(({ epoch }) => epoch)],
    );
    for (const lease of leases) {
      if (rows.some(({ epoch }) => epoch === lease.epoch)) lease.renewedAt = askedAt;
      else if (this.held.has(lease)) lease.lose();
    }
  }

  watchReach(watcher: (fault: Error | undefined) => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.held].map((lease) => lease.release()));
  }

  /** After an outage, holders get a whole lease to come back. */
  private get mayJudge(): boolean {
    return performance.now() - this.lastFaultAt > LEASE_MS;
  }

  private hold(epoch: number, renewedAt: number): Lease {
    const lease = new Lease(epoch, renewedAt, async () => {
      if (!this.held.delete(lease)) return;
      // One that cannot be handed back runs out.
      await this.ask("delete from leases where epoch = $1", [epoch]).catch(() => {});
    });
    this.held.add(lease);
    this.keepRenewing();
    return lease;
  }

  private keepRenewing(): void {
    this.timer ??= setTimeout(async () => {
      // Watchers hear of a fault.
      if (this.held.size > 0) await this.renew().catch(() => {});
      this.timer = undefined;
      if (this.held.size > 0) this.keepRenewing();
    }, RENEW_EVERY_MS).unref();
  }

  private async ask<Of = Row>(text: string, parameters: readonly unknown[]): Promise<Answer<Of>> {
    let isAnswered = false;
    // If it is this process that stood still, the answer is waiting to be read.
    const silence = setTimeout(
      () => setTimeout(() => isAnswered || this.connections.dropAll(), 500),
      SILENCE_MS,
    );
    try {
      const answer = await this.pool.query<Of>(text, parameters);
      this.noteReach(undefined);
      return answer;
    } catch (error) {
      if (isOutOfReach(error)) this.noteReach(error);
      throw error;
    } finally {
      isAnswered = true;
      clearTimeout(silence);
    }
  }

  private noteReach(fault: Error | undefined): void {
    if (fault) this.lastFaultAt = performance.now();
    if (this.isOutOfReach === (fault !== undefined)) return;
    this.isOutOfReach = fault !== undefined;
    for (const watcher of this.watchers) watcher(fault);
  }
}
