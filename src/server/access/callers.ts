import type { Role } from "../../model/roles.js";
import type { Store } from "../../store/store.js";
import type { TokenHashes } from "../../store/tokens.js";
import { isLent } from "./lent-token.js";
import { ADMIN_NAME, hashesOf, hashOf } from "./secrets.js";

export interface Caller {
  readonly name: string;
  readonly role: Role;
  /** What it showed, by which it can be looked up again. */
  readonly proof: { readonly kind: keyof TokenHashes; readonly hash: string };
}

/** Tells who holds a secret. Nothing is remembered, so a revoked token fails at once on every server. */
export class Callers {
  private readonly admin: TokenHashes;

  constructor(
    private readonly store: Store,
    adminToken: string,
  ) {
    this.admin = hashesOf(adminToken);
  }

  holderOf(kind: keyof TokenHashes, secret: string): Promise<Caller | undefined> {
    return this.find({ kind, hash: hashOf(secret) });
  }

  /** Only hashes are compared, so the time that it takes tells nothing of a secret. */
  async find(proof: Caller["proof"]): Promise<Caller | undefined> {
    if (proof.hash === this.admin[proof.kind]) return { name: ADMIN_NAME, role: "admin", proof };
    const token = await this.store.tokens.find(proof.kind, proof.hash);
    if (token) return { name: token.name, role: token.role, proof };
    return (await isLent(this.store, proof.kind, proof.hash))
      ? { name: ADMIN_NAME, role: "admin", proof }
      : undefined;
  }
}
