import type { Db } from "./tables.js";

export interface AssetEvent {
  readonly serial: number;
  readonly uri: string;
}

/** The updates that tasks make to the assets in their `outlets`. */
export class Assets {
  constructor(private readonly db: Db) {}

  async record(run: number, uris: readonly string[], now: number): Promise<void> {
    await this.db
      .insertInto("asset_events")
      .values(uris.map((uri) => ({ uri, run, created_at: now })))
      .execute();
  }

  after(serial: number, limit: number): Promise<AssetEvent[]> {
    return this.db
      .selectFrom("asset_events")
      .select(["serial", "uri"])
      .where("serial", ">", serial)
      .orderBy("serial")
      .limit(limit)
      .execute();
  }
}
