import type { Role } from "../model/roles.js";
import type { Db } from "./tables.js";

export interface TokenRecord {
  readonly name: string;
  readonly role: Role;
  readonly createdAt: number;
}

/** Of the token itself, and of the cookie that a browser trades it for. Neither secret is kept. */
export interface TokenHashes {
  readonly token: string;
  readonly cookie: string;
}

/** The named tokens that open the API. */
export class Tokens {
  constructor(private readonly db: Db) {}

  /** False if the name is taken. */
  async add({ name, role, createdAt }: TokenRecord, hashes: TokenHashes): Promise<boolean> {
    const added = await this.db
      .insertInto("tokens")
      .values({ name, role, created_at: createdAt, token_hash: hashes.token, cookie_hash: hashes.cookie })
      .onConflict((conflict) => conflict.column("name").doNothing())
      .returning("name")
      .execute();
    return added.length > 0;
  }

  list(): Promise<TokenRecord[]> {
    return this.all().orderBy("name").execute();
  }

  find(kind: keyof TokenHashes, hash: string): Promise<TokenRecord | undefined> {
    return this.all().where(`${kind}_hash`, "=", hash).executeTakeFirst();
  }

  /** False if there is no such token. */
  async remove(name: string): Promise<boolean> {
    return (
      (await this.db.deleteFrom("tokens").where("name", "=", name).returning("name").execute()).length > 0
    );
  }

  private all() {
    return this.db.selectFrom("tokens").select(["name", "role", "created_at as createdAt"]);
  }
}
