import { systemClock } from "../engine/clock.js";
import { Engine } from "../engine/engine.js";
import { LocalExecutor } from "../execute/local-executor.js";
import { readOutput } from "../execute/stored-outputs.js";
import type { Store } from "../store/store.js";
import { openStore } from "./open-store.js";
import type { Settings } from "./settings.js";

/** Runs `work` with an engine over the project's store, and leaves no process behind. */
export async function withEngine<Result>(
  settings: Settings,
  work: (engine: Engine, store: Store) => Promise<Result>,
): Promise<Result> {
  const { dagsFolder, home, python, limits } = settings;
  const store = await openStore(settings);
  try {
    const engine = await Engine.start({
      store,
      clock: systemClock,
      capacity: settings,
      limits,
      createExecutor: (listener) => new LocalExecutor({ dagsFolder, home, python, limits }, listener),
      readOutput: (output) => readOutput(home, output),
    });
    return await work(engine, store).finally(() => engine.stop());
  } finally {
    await store.close();
  }
}
