import { createHash, randomBytes } from "node:crypto";
import type { TokenHashes } from "../../store/tokens.js";

/** The name under which the server's own token acts. */
export const ADMIN_NAME = "admin";

export function newToken(): string {
  return randomBytes(24).toString("hex");
}

/** A stored token is random and long, so a fast hash is enough. */
export function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

/** What a browser holds in place of a token. Neither gives the other, and no stored hash gives either. */
export function cookieFor(token: string): string {
  return hashOf(`cookie ${token}`);
}

export function hashesOf(token: string): TokenHashes {
  return { token: hashOf(token), cookie: hashOf(cookieFor(token)) };
}
