import type { Cleared, Selection } from "../engine/clearing.js";
import { systemClock } from "../engine/clock.js";
import type { Engine } from "../engine/engine.js";
import type { RunRequest } from "../engine/new-run.js";
import type { RunRecord } from "../model/records.js";
import { withEngine } from "../project/with-engine.js";
import { Control } from "../service/control.js";
import { answerMail } from "../service/mailbox.js";
import type { Store } from "../store/store.js";
import type { Invocation } from "./command.js";
import { EXIT, type ExitStatus } from "./exit.js";
import { engineProgress, type ProgressSource, showProgress } from "./output/progress.js";
import { requireServersDags } from "./same-dags.js";
import { ServerRuns } from "./server-runs.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const READ_MAIL_EVERY_MS = 500;

/** Whatever carries out a command's runs: the server if one is up, and otherwise an engine in this process. */
export interface Runner {
  trigger(requests: readonly RunRequest[]): Promise<RunRecord[]>;
  clear(runId: string, selection: Selection): Promise<Cleared>;
  cancel(runIds: readonly string[], reason: string): Promise<unknown>;
}

interface Followed extends Runner {
  readonly progress: ProgressSource;
  whenEnded(runIds: readonly string[]): Promise<RunRecord[]>;
}

type Start = (runner: Runner) => Promise<readonly string[]>;

/** Follows runs to their end. `start` sets them going, and returns their ids. */
export async function driveToEnd(
  store: Store,
  invocation: Invocation,
  runCount: number,
  start: Start,
): Promise<RunRecord[]> {
  const { settings, options } = invocation;
  const control = new Control(store, systemClock);
  const server = await control.server();
  if (server) {
    const check = requireServersDags({ store, control }, settings, server);
    if (!options.json) process.stderr.write("A server is up, so it does the work.\n");
    const runner = throughServer(store, control, runCount);
    const trigger: Runner["trigger"] = (requests) => check(requests).then(() => runner.trigger(requests));
    return follow({ ...runner, trigger }, !options.json, start);
  }
  return withEngine(settings, store, (engine) => {
    // A failure of the store is reported by the engine.
    const mail = setInterval(() => answerMail(engine.store, engine).catch(() => {}), READ_MAIL_EVERY_MS);
    // A server that has come up meanwhile must know to carry these runs on, should this process die.
    const announced: Start = (runner) => start(runner).finally(() => store.bell.ring());
    return follow(inThisProcess(engine, runCount), !options.json, announced).finally(() =>
      clearInterval(mail),
    );
  });
}

export function exitStatusOf(runs: readonly RunRecord[]): ExitStatus {
  return runs.some(({ state }) => state === "failed") ? EXIT.failed : EXIT.fine;
}

function inThisProcess(engine: Engine, runCount: number): Followed {
  return {
    progress: engineProgress(engine, runCount),
    trigger: (requests) => engine.createRuns(requests),
    clear: (runId, selection) => engine.clear(runId, selection),
    // Runs that tasks have triggered live in this engine too, and end with it.
    cancel: (_, reason) => engine.cancel([...engine.liveRuns.keys()], reason),
    async whenEnded(runIds) {
      await engine.whenIdle();
      return Promise.all(runIds.map((id) => engine.whenEnded(id)));
    },
  };
}

function throughServer(store: Store, control: Control, runCount: number): Followed {
  const progress = new ServerRuns(store, runCount);
  let wasUp = true;
  const tellIfDown = async (): Promise<void> => {
    const isUp = (await control.server()) !== undefined;
    if (wasUp && !isUp) process.stderr.write("The server has stopped. The run carries on when it is back.\n");
    wasUp = isUp;
  };
  return {
    progress,
    trigger: (requests) => control.trigger(requests),
    clear: (runId, selection) => control.clear(runId, selection),
    cancel: (runIds, reason) => control.cancel(runIds, reason),
    whenEnded: (runIds) => progress.whenEnded(runIds, tellIfDown),
  };
}

/** Ctrl-C cancels the runs. A second leaves at once, and the tasks then notice that they are alone and stop. */
async function follow(runner: Followed, showsProgress: boolean, start: Start): Promise<RunRecord[]> {
  const progress = showsProgress ? await showProgress(runner.progress) : undefined;
  const started = start(runner);
  let stopping = false;
  const stop = (signal: NodeJS.Signals): void => {
    if (stopping && signal === "SIGINT") process.exit(EXIT.failed);
    stopping = true;
    const reason = `the run was interrupted by ${signal === "SIGINT" ? "Ctrl-C" : signal}`;
    // A failure of the engine is reported by `whenEnded`.
    started.then((ids) => runner.cancel(ids, reason)).catch(() => {});
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    return await runner.whenEnded(await started);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    progress?.stop();
  }
}
