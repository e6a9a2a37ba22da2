import { randomBytes } from "node:crypto";
import type { BrokerAddress } from "../execute/broker/address.js";
import type { Broker } from "../execute/broker/exchange.js";
import { SAME_KEY } from "../execute/broker/protocol.js";
import { UserError } from "../model/user-error.js";
import type { WorkerStatus } from "../model/worker-status.js";
import type { Store } from "../store/store.js";

const SEAL = "the list of workers";

export type Warn = (message: string) => void;

export function brokerOf(address: BrokerAddress, store: Store, warn: Warn): Broker {
  const namespace = async (): Promise<string> =>
    (await store.notes.get("brokerNamespace")) ??
    store.notes.obtain("brokerNamespace", randomBytes(8).toString("hex"));
  return { address, namespace, cipher: store.cipher, warn };
}

/** Keeps an engine's workers in the store, where every server reads them. */
export function rollKeeper(store: Store, engineId: string): (workers: WorkerStatus[]) => void {
  let written: string | undefined;
  let latest: WorkerStatus[] = [];
  let isWriting = false;
  const write = async (): Promise<void> => {
    while (written !== JSON.stringify(latest)) {
      const workers = latest;
      await store.notes.set("workers", { engineId, seal: store.cipher.encrypt("", SEAL), workers });
      written = JSON.stringify(workers);
    }
  };
  return (workers) => {
    latest = workers;
    if (isWriting) return;
    isWriting = true;
    // The engine reports a store that cannot be written, and the next roll is a second away.
    write()
      .catch(() => {})
      .finally(() => (isWriting = false));
  };
}

/** Throws if there is no key, or the engine that is at work seals its messages with another. */
export async function checkKey(store: Store): Promise<void> {
  store.cipher.encrypt("", "what passes through the broker");
  const note = await store.notes.get("workers");
  if (!note || !(await store.isHeld(note.engineId))) return;
  try {
    store.cipher.decrypt(note.seal, SEAL);
  } catch {
    throw new UserError(`this process does not have the key of the server that leads. ${SAME_KEY}`);
  }
}
