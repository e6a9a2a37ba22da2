import { abridged } from "../server/handlers/audit-details.js";
import type { AuditEvent } from "../store/audit.js";
import type { Store } from "../store/store.js";

/** Records a change that was made from the command line. */
export function audit(store: Store, event: Omit<AuditEvent, "at" | "actor">): Promise<void> {
  const actor = `cli:${process.env.USER ?? process.env.LOGNAME ?? process.getuid?.()}`;
  return store.audit.record({ ...event, details: abridged(event.details ?? {}), at: Date.now(), actor });
}
