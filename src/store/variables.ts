import type { Db } from "./tables.js";

export class Variables {
  constructor(private readonly db: Db) {}

  async get(name: string): Promise<string | undefined> {
    const row = await this.db
      .selectFrom("variables")
      .select("value")
      .where("name", "=", name)
      .executeTakeFirst();
    return row?.value;
  }

  async set(name: string, value: string): Promise<void> {
    await this.db
      .insertInto("variables")
      .values({ name, value })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
      .execute();
  }

  async delete(name: string): Promise<void> {
    await this.db.deleteFrom("variables").where("name", "=", name).execute();
  }
}
