import type { ConfigStatus, HeldChange } from "../../model/config-status.js";
import { UserError } from "../../model/user-error.js";
import type { AuditEvent } from "../../store/audit.js";
import { type Asker, askConfig, NoServer } from "../config-requests.js";

export class NotHeld extends UserError {
  constructor(id: string) {
    super(`No change ${JSON.stringify(id)} is held. It may have been undone, or replaced by a later edit.`);
  }
}

/** Lets a held change through. With no server up, the next to start deploys it if it is still the same. */
export async function confirmChange(
  asker: Asker,
  id: string,
): Promise<{ change: HeldChange; isDeployed: boolean }> {
  const { store } = asker;
  const change = await store.transaction(async ({ notes }) => {
    const held = (await notes.get("config"))?.held.find((other) => other.id === id);
    if (!held) throw new NotHeld(id);
    await notes.set("confirmedChanges", [...((await notes.get("confirmedChanges")) ?? []), id]);
    return held;
  });
  try {
    await askConfig(asker, "reload", null);
  } catch (error) {
    if (error instanceof NoServer) return { change, isDeployed: false };
    throw error;
  }
  const sample = await store.dags.find(change.retires[0] ?? "");
  if (sample?.retiredAt === null) throw new NotHeld(id);
  return { change, isDeployed: true };
}

export function confirmationAudit({ id, fleet, retires }: HeldChange): Omit<AuditEvent, "at" | "actor"> {
  return { action: "confirm", target: fleet, details: { change: id, retired: retires.length } };
}

/** As both the API and the command line give it. */
export function heldJson({ fleet, since, retires, adds, changes, ...rest }: ConfigStatus["held"][number]) {
  const ids = { retires: [...retires], adds: [...adds], changes: [...changes] };
  return { ...rest, fleet_id: fleet, since: new Date(since).toISOString(), ...ids };
}
