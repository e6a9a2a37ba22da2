import { systemClock } from "../engine/clock.js";
import { Engine } from "../engine/engine.js";
import type { EngineOptions } from "../engine/options.js";
import { LocalExecutor } from "../execute/local-executor.js";
import { readOutput } from "../execute/stored-outputs.js";
import type { Store } from "../store/store.js";
import { loadProject, requireDags } from "./load-project.js";
import { manualRun } from "./manual-run.js";
import { textInFile } from "./secret-files.js";
import type { Settings } from "./settings.js";

export function engineOptions(settings: Settings, store: Store): EngineOptions {
  const { dagsFolder, home, python, limits } = settings;
  return {
    store,
    clock: systemClock,
    capacity: settings,
    limits,
    dags: {
      find: async (dagId) => (await loadProject(settings, dagId)).dags[0],
      requestRun: (target, run) => manualRun(target, run, settings),
    },
    createExecutor: (listener) => new LocalExecutor({ dagsFolder, home, python, limits }, listener),
    inFiles: (kind, name) => textInFile(settings, kind, name),
    readOutput: (output) => readOutput(store.files, output),
  };
}

/** Runs `work` with an engine of its own, and leaves no process behind. */
export async function withEngine<Result>(
  settings: Settings,
  store: Store,
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  if (settings.bucket) await requireDags(settings);
  const engine = await Engine.start(engineOptions(settings, store));
  return work(engine).finally(() => engine.stop());
}
