import { once } from "node:events";
import type { Store } from "../../store/store.js";
import type { TokenHashes } from "../../store/tokens.js";
import { hashesOf } from "./secrets.js";

// A token that a server made for itself opens the other servers too, and ends with it: it is a lock that it holds.

const lockName = (kind: string, hash: string): string => `admin ${kind} ${hash}`;

export async function isLent(store: Store, kind: keyof TokenHashes, hash: string): Promise<boolean> {
  return store.isShared && store.isHeld(lockName(kind, hash));
}

/** It lasts until `signal` aborts and the store is closed. */
export async function lendToken(store: Store, token: string, signal: AbortSignal): Promise<void> {
  const patient = store.under({ patienceMs: Infinity, signal });
  const hold = async (name: string): Promise<void> => {
    const lock = await patient.tryLock(name);
    if (!lock) return;
    once(lock.lost, "abort", { signal })
      .then(() => hold(name))
      .catch(() => {});
  };
  for (const [kind, hash] of store.isShared ? Object.entries(hashesOf(token)) : [])
    await hold(lockName(kind, hash));
}
