import { randomUUID } from "node:crypto";
import { LOCK_CLASS } from "./bookkeeping.js";
import type { Connection, Pool } from "./connections.js";
import { type DatabaseFault, isOutOfReach, UnknownCommit } from "./faults.js";
import { LEASE_MS, type Lease, type Leases } from "./leases.js";
import { PATIENCE_MS, type Patience, persist } from "./patience.js";

const LOCK_TIMED_OUT = "55P03";
const STALLED_AFTER = "5 seconds";

export interface WriteTerms extends Patience {
  readonly fences: readonly Lease[];
}

export interface Transaction {
  readonly connection: Connection;
  /** A `DatabaseFault` means that nothing was written. */
  commit(): Promise<void>;
  /** Does nothing once the transaction has ended, and never throws. */
  rollBack(): Promise<void>;
}

/**
 * This process's turns as the one writer. Every transaction takes the same advisory lock first, so they commit in
 * the order in which they began. Its fences are checked under that lock: once a lease is gone, nothing that its
 * holder writes can come after anything that a successor writes.
 */
export class Writer {
  private readonly id = randomUUID();
  private begun = 0;
  /** Turns are awaited here, so that they take up one connection and not the whole pool. */
  private lastTurn = Promise.resolve();

  constructor(
    private readonly pool: Pool,
    private readonly leases: Leases,
    private readonly location: string,
    private readonly schemaId: number,
  ) {}

  async begin(terms: WriteTerms): Promise<Transaction> {
    const endTurn = await this.turn();
    const serial = ++this.begun;
    const connection = await this.open(serial, terms.fences).catch((error) => {
      endTurn();
      throw error;
    });
    let isOpen = true;
    return {
      connection,
      commit: async () => {
        isOpen = false;
        await this.commit(connection, serial, terms).finally(endTurn);
        await this.confirm(terms);
      },
      rollBack: async () => {
        if (!isOpen) return;
        isOpen = false;
        await abandon(connection).finally(endTurn);
      },
    };
  }

  /** Also clears away what killed processes left long ago. */
  async signOff(): Promise<void> {
    if (this.begun === 0) return;
    const text = `
      with old_leases as (delete from leases where renewed_at < now() - interval '30 days')
      delete from writers where id in (
        select id from writers where id = $1 or written_at < now() - interval '30 days' for update skip locked)`;
    await this.pool.query(text, [this.id]).catch(() => {});
  }

  private turn(): Promise<() => void> {
    const before = this.lastTurn;
    return new Promise((start) => {
      this.lastTurn = new Promise((end) => void before.then(() => start(end)));
    });
  }

  private async open(serial: number, fences: readonly Lease[]): Promise<Connection> {
    for (const { lost } of fences) lost.throwIfAborted();
    const { connection, rows } = await this.lock<{ epoch: number }>(`
      insert into writers values ('${this.id}', ${serial}, now())
      on conflict (id) do update set last_commit = excluded.last_commit, written_at = excluded.written_at;
      select epoch from leases where epoch = any('{${fences.map(({ epoch }) => epoch)}}')`);
    const gone = fences.find((lease) => !rows.some(({ epoch }) => epoch === lease.epoch));
    if (!gone) return connection;
    gone.lose();
    await abandon(connection);
    throw gone.lost.reason;
  }

  /** Begins a transaction, takes the lock and runs `statements`, in one round trip. */
  private async lock<Of>(statements: string): Promise<{ connection: Connection; rows: Of[] }> {
    for (;;) {
      const connection = await this.pool.take();
      try {
        const { rows } = await connection.query<Of>(`
          begin;
          set local lock_timeout = '1s';
          select pg_advisory_xact_lock(${LOCK_CLASS}, ${this.schemaId});
          set local lock_timeout = 0;
          ${statements}`);
        return { connection, rows };
      } catch (error) {
        await abandon(connection);
        if ((error as DatabaseFault).code !== LOCK_TIMED_OUT) throw error;
      }
      await this.endStalledWriter();
    }
  }

  /**
   * A process that is frozen within a transaction would hold up all others. PostgreSQL's own time-out misses one
   * that stopped halfway through sending a statement or reading an answer.
   */
  private async endStalledWriter(): Promise<void> {
    await this.pool.query(`
      select pg_terminate_backend(pid) from pg_locks join pg_stat_activity using (pid)
      where locktype = 'advisory' and classid = ${LOCK_CLASS} and objid = (${this.schemaId})::oid and granted
        and datname = current_database() and usename = current_user
        and wait_event_type = 'Client' and state_change < clock_timestamp() - interval '${STALLED_AFTER}'`);
  }

  private async commit(connection: Connection, serial: number, terms: WriteTerms): Promise<void> {
    try {
      const { command } = await connection.query("commit").finally(() => connection.release());
      if (command !== "COMMIT")
        throw new Error("a transaction went on after one of its statements had failed");
    } catch (error) {
      if (!isOutOfReach(error) || !(await this.wasCommitted(serial, terms))) throw error;
    }
  }

  /** For a commit whose answer was lost. Once the lock is ours again, that transaction has ended either way. */
  private async wasCommitted(serial: number, { patienceMs, signals, fences }: WriteTerms): Promise<boolean> {
    try {
      return await persist({ patienceMs: Math.max(patienceMs, PATIENCE_MS), signals }, async () => {
        const { connection, rows } = await this.lock(
          `select from writers where id = '${this.id}' and last_commit = ${serial}`,
        );
        await abandon(connection);
        return rows.length > 0;
      });
    } catch {
      // What their holder has in memory can no longer be trusted to match the database.
      const unknown = new UnknownCommit(this.location);
      for (const lease of fences) lease.lose(unknown);
      throw unknown;
    }
  }

  /** A process that was frozen just after its commit must not act on it. */
  private async confirm(terms: WriteTerms): Promise<void> {
    const stale = terms.fences.filter(({ renewedAt }) => performance.now() - renewedAt > LEASE_MS);
    try {
      if (stale.length > 0) await persist(terms, () => this.leases.renew());
    } catch {
      for (const lease of stale) lease.lose();
    }
    for (const { lost } of terms.fences) lost.throwIfAborted();
  }
}

async function abandon(connection: Connection): Promise<void> {
  await connection.query("rollback").then(
    () => connection.release(),
    () => connection.release({ forGood: true }),
  );
}
