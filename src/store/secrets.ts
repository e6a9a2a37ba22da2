import type { Cipher } from "./cipher.js";
import type { Db } from "./tables.js";

/** Connections or variables: text by name, kept encrypted. */
export class Secrets {
  constructor(
    private readonly db: Db,
    private readonly table: "connections" | "variables",
    private readonly cipher: Cipher,
    private readonly beforeStoring: () => Promise<void>,
  ) {}

  async names(): Promise<string[]> {
    const rows = await this.db.selectFrom(this.table).select("name").execute();
    return rows.map(({ name }) => name).sort();
  }

  async get(name: string): Promise<string | undefined> {
    const row = await this.db
      .selectFrom(this.table)
      .select("value")
      .where("name", "=", name)
      .executeTakeFirst();
    return row && this.cipher.decrypt(row.value, this.#subject(name));
  }

  async openAny(): Promise<void> {
    const row = await this.db.selectFrom(this.table).selectAll().orderBy("name").limit(1).executeTakeFirst();
    if (row) this.cipher.decrypt(row.value, this.#subject(row.name));
  }

  async set(name: string, text: string): Promise<void> {
    await this.beforeStoring();
    const value = this.cipher.encrypt(text, this.#subject(name));
    await this.db
      .insertInto(this.table)
      .values({ name, value })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
      .execute();
  }

  /** Encrypts them all under the present key, and says how many there are. */
  async rekey(): Promise<number> {
    const rows = await this.db.selectFrom(this.table).selectAll().execute();
    for (const { name, value } of rows) {
      const subject = this.#subject(name);
      const renewed = this.cipher.encrypt(this.cipher.decryptUnderEitherKey(value, subject), subject);
      await this.db.updateTable(this.table).set({ value: renewed }).where("name", "=", name).execute();
    }
    return rows.length;
  }

  /** Says whether there was one. */
  async delete(name: string): Promise<boolean> {
    const { numDeletedRows } = await this.db
      .deleteFrom(this.table)
      .where("name", "=", name)
      .executeTakeFirstOrThrow();
    return numDeletedRows > 0;
  }

  #subject(name: string): string {
    return `the ${this.table === "variables" ? "variable" : "connection"} "${name}"`;
  }
}
