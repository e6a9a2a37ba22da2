import type { Connection, Connections, Pool } from "./connections.js";
import { persist } from "./patience.js";

const MOST_NEWS_BYTES = 7900;

type Hear = (news?: string) => void;

/** The bell as LISTEN and NOTIFY. One connection listens for the whole process, from first use until it closes. */
export class Notifications {
  private readonly listeners = new Set<Hear>();
  private readonly ownPool: Pool;
  private listening: Promise<void> | undefined;
  private hangUp = (): void => {};

  constructor(
    private readonly connections: Connections,
    private readonly pool: Pool,
    private readonly channel: string,
  ) {
    this.ownPool = connections.newPool(1);
    connections.closed.addEventListener("abort", () => this.hangUp());
  }

  async ring(news = ""): Promise<void> {
    const payload = Buffer.byteLength(news) > MOST_NEWS_BYTES ? "" : news;
    await this.pool.query("select pg_notify($1, $2)", [this.channel, payload]);
  }

  async listen(hear: Hear): Promise<() => void> {
    this.listening ??= this.connect().catch((error) => {
      this.listening = undefined;
      throw error;
    });
    await this.listening;
    const own: Hear = (news) => hear(news);
    this.listeners.add(own);
    return () => this.listeners.delete(own);
  }

  private async connect(): Promise<void> {
    const connection = await this.ownPool.take();
    try {
      await connection.query(`listen "${this.channel}"`);
    } catch (error) {
      connection.release({ forGood: true });
      throw error;
    }
    this.keep(connection);
  }

  private keep(connection: Connection): void {
    const onEnd = (): void => {
      this.hangUp();
      void this.reconnect();
    };
    connection.client.on("notification", ({ payload }) => this.tell(payload || undefined)).once("end", onEnd);
    this.hangUp = () => {
      this.hangUp = () => {};
      connection.client.off("end", onEnd);
      connection.release({ forGood: true });
    };
    if (this.connections.closed.aborted) this.hangUp();
  }

  /** Whatever rang meanwhile was missed, so everyone looks again. */
  private async reconnect(): Promise<void> {
    await persist({ patienceMs: Infinity, signals: [this.connections.closed] }, () => this.connect()).then(
      () => this.tell(undefined),
      () => {},
    );
  }

  private tell(news: string | undefined): void {
    for (const hear of [...this.listeners]) hear(news);
  }
}
