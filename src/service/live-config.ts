import { compileProject } from "../compile/index.js";
import type { Clock } from "../engine/clock.js";
import type { Settings } from "../project/settings.js";
import type { Store } from "../store/store.js";
import type { Catalog } from "./catalog.js";
import type { Log } from "./log.js";

export interface LiveConfigParts {
  readonly settings: Settings;
  readonly store: Store;
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly log: Log;
}

export interface LiveConfig {
  stop(): Promise<void>;
}

/** Resolves once what the folder holds now is deployed. */
export async function startLiveConfig({
  settings,
  catalog,
  clock,
  log,
}: LiveConfigParts): Promise<LiveConfig> {
  const { dags, diagnostics } = await compileProject(settings);
  for (const diagnostic of diagnostics) log.warn({ ...diagnostic }, diagnostic.message);
  await catalog.deploy(dags, [], clock.now());
  return { stop: async () => {} };
}
