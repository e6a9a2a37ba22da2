import { Socket } from "node:net";
import pg from "pg";
import { DatabaseFault } from "./faults.js";
import { databaseName } from "./url.js";
import { COLUMN_TYPES, toColumn } from "./values.js";

const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_AFTER_MS = 10_000;
const CLOSE_IDLE_AFTER_MS = 60_000;

/**
 * Set whatever the server's own defaults are. A stricter `synchronous_commit` stays. The planner knows nothing yet of
 * a new run, takes it for small, and would sort all of it for each page where an index has it in order.
 */
const SESSION_SETTINGS = `
  set default_transaction_isolation = 'read committed';
  set idle_in_transaction_session_timeout = '10s';
  set jit = off;
  set enable_bitmapscan = off;
  set random_page_cost = 1.1;
  select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'`;

export type Row = Record<string, unknown>;
export type Answer<Of = Row> = Pick<pg.QueryResult, "command" | "rowCount"> & { rows: Of[] };

/** A connection out of its pool. It throws nothing but `DatabaseFault`. */
export class Connection {
  private isBroken = false;

  constructor(
    readonly client: pg.PoolClient,
    private readonly location: string,
  ) {}

  /** With no parameters, `text` may be several statements, of which the last gives the answer. */
  async query<Of = Row>(text: string, parameters: readonly unknown[] = []): Promise<Answer<Of>> {
    try {
      const answers = await this.client.query(text, parameters.map(toColumn));
      return [answers].flat().at(-1) as Answer<Of>;
    } catch (error) {
      const fault = new DatabaseFault(this.location, error);
      this.isBroken ||= fault.isOutOfReach;
      throw fault;
    }
  }

  release({ forGood = false } = {}): void {
    this.client.release(this.isBroken || forGood);
  }
}

export class Pool {
  constructor(
    private readonly pool: pg.Pool,
    private readonly location: string,
  ) {}

  async take(): Promise<Connection> {
    try {
      return new Connection(await this.pool.connect(), this.location);
    } catch (error) {
      throw new DatabaseFault(this.location, error, true);
    }
  }

  async query<Of = Row>(text: string, parameters?: readonly unknown[]): Promise<Answer<Of>> {
    const connection = await this.take();
    return connection.query<Of>(text, parameters).finally(() => connection.release());
  }
}

/** All of a process's connections to one database. Each is opened when it is first needed. */
export class Connections {
  readonly location: string;
  private readonly pools: pg.Pool[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly closing = new AbortController();
  readonly closed: AbortSignal = this.closing.signal;

  constructor(private readonly url: string) {
    this.location = databaseName(url);
  }

  newPool(size: number): Pool {
    const pool = new pg.Pool({
      connectionString: this.url,
      max: size,
      types: COLUMN_TYPES,
      fallback_application_name: "dagfleet",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idleTimeoutMillis: CLOSE_IDLE_AFTER_MS,
      allowExitOnIdle: true,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_AFTER_MS,
      stream: () => this.newSocket(),
      // A connection that breaks fails its next query, which is where that is dealt with.
      onConnect: (client) => client.on("error", () => {}).query(SESSION_SETTINGS),
    });
    this.pools.push(pool.on("error", () => {}));
    return new Pool(pool, this.location);
  }

  /** For when the server has fallen silent. TCP alone may take a quarter of an hour to give up. */
  dropAll(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  async close(): Promise<void> {
    if (this.closed.aborted) return;
    this.closing.abort();
    const impatience = setTimeout(() => this.dropAll(), 1000).unref();
    await Promise.all(this.pools.map((pool) => pool.end()));
    if (this.sockets.size === 0) clearTimeout(impatience);
  }

  private newSocket(): Socket {
    const socket = new Socket();
    this.sockets.add(socket);
    return socket.once("close", () => this.sockets.delete(socket));
  }
}
