import type { ServerSettings } from "../project/server-settings.js";
import { Alerts } from "./alerts/alerts.js";
import type { Duty } from "./duty.js";
import { warnOfFutureRuns } from "./future-runs.js";
import type { Leader } from "./leader.js";
import { keepPruning } from "./prune.js";
import type { Service } from "./service.js";

/** What a leader does beside scheduling and driving runs. */
export async function startUpkeep(
  service: Service,
  leader: Leader,
  settings: ServerSettings,
): Promise<Duty[]> {
  const { clock, log } = service;
  const { store } = leader.engine;
  const { retentionSeconds, webhook } = settings;
  await warnOfFutureRuns(store, clock.now(), log);
  const duties: Duty[] = [];
  if (webhook !== undefined)
    duties.push(await Alerts.start({ store, clock, log, leader }, { ...settings, webhook }));
  if (retentionSeconds !== undefined) {
    duties.push(keepPruning({ store, clock, log }, retentionSeconds * 1000));
  }
  return duties;
}
