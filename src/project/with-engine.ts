import { missingWorker } from "../core/dispatch/crew.js";
import { systemClock } from "../engine/clock.js";
import { Engine } from "../engine/engine.js";
import type { EngineOptions } from "../engine/options.js";
import { BrokerExecutor } from "../execute/broker/broker-executor.js";
import { LocalExecutor } from "../execute/local-executor.js";
import { readOutput } from "../execute/stored-outputs.js";
import type { Store } from "../store/store.js";
import { brokerOf, checkKey, rollKeeper, type Warn } from "./broker.js";
import { loadProject, requireDags } from "./load-project.js";
import { manualRun } from "./manual-run.js";
import { textInFile } from "./secret-files.js";
import type { Settings } from "./settings.js";

const LOOK_FOR_WORKERS_MS = 2000;

const toStandardError: Warn = (message) => void process.stderr.write(`${message}\n`);

export function engineOptions(settings: Settings, store: Store, warn = toStandardError): EngineOptions {
  const { dagsFolder, home, python, limits, broker, db } = settings;
  return {
    store,
    clock: systemClock,
    capacity: settings,
    limits,
    dags: {
      find: async (dagId) => (await loadProject(settings, dagId)).dags[0],
      requestRun: (target, run) => manualRun(target, run, settings),
    },
    createExecutor: (listener, engineId, fenced) =>
      broker
        ? new BrokerExecutor(brokerOf(broker, store, warn), engineId, listener, rollKeeper(fenced, engineId))
        : new LocalExecutor({ dagsFolder, home, python, limits, db }, listener),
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
  if (settings.broker) {
    await checkKey(store);
    await (await import("../execute/broker/redis.js")).checkBroker(settings.broker);
  }
  const engine = await Engine.start(engineOptions(settings, store));
  const watch = settings.broker && tellOfMissingWorkers(engine);
  return work(engine).finally(() => {
    clearInterval(watch);
    return engine.stop();
  });
}

/** Or else a command would wait in silence. */
function tellOfMissingWorkers({ dispatcher }: Engine): NodeJS.Timeout {
  let told: readonly string[] = [];
  return setInterval(() => {
    const unserved = dispatcher.crew?.unserved ?? [];
    for (const queue of unserved)
      if (!told.includes(queue)) toStandardError(`Waiting for ${missingWorker(queue)}.`);
    told = unserved;
  }, LOOK_FOR_WORKERS_MS);
}
