import type { Db } from "./tables.js";

/** Requests to the engine that drives a run, from any other process, and their replies. Both are JSON. */
export class Messages {
  constructor(private readonly db: Db) {}

  async send(recipient: string, request: unknown): Promise<number> {
    const { serial } = await this.db
      .insertInto("messages")
      .values({ recipient, request: JSON.stringify(request) })
      .returning("serial")
      .executeTakeFirstOrThrow();
    return serial;
  }

  async unanswered(recipient: string): Promise<{ serial: number; request: unknown }[]> {
    const rows = await this.db
      .selectFrom("messages")
      .select(["serial", "request"])
      .where("recipient", "=", recipient)
      .where("reply", "is", null)
      .orderBy("serial")
      .execute();
    return rows.map(({ serial, request }) => ({ serial, request: JSON.parse(request) }));
  }

  async answer(serial: number, reply: unknown): Promise<void> {
    await this.db
      .updateTable("messages")
      .set({ reply: JSON.stringify(reply) })
      .where("serial", "=", serial)
      .execute();
  }

  async replyTo(serial: number): Promise<unknown> {
    const row = await this.db
      .selectFrom("messages")
      .select("reply")
      .where("serial", "=", serial)
      .executeTakeFirst();
    return row?.reply ? JSON.parse(row.reply) : undefined;
  }

  async delete(serial: number): Promise<void> {
    await this.db.deleteFrom("messages").where("serial", "=", serial).execute();
  }
}
