import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import type { CompiledDag } from "../compile/index.js";
import { Engine } from "../engine/engine.js";
import type { RunRequest } from "../engine/new-run.js";
import type { DagSource } from "../engine/options.js";
import type { Dag, Task } from "../model/dag.js";
import { toValue } from "../model/js-value.js";
import type { RunRecord } from "../model/records.js";
import { didYouMean } from "../model/suggest.js";
import { UserError } from "../model/user-error.js";
import { OPERATORS } from "../operators/index.js";
import { loadProject } from "../project/load-project.js";
import { manualRun } from "../project/manual-run.js";
import { loadSettings, type Settings } from "../project/settings.js";
import { engineOptions } from "../project/with-engine.js";
import { sqliteBackend } from "../store/sqlite.js";
import { Store } from "../store/store.js";
import { readRun } from "./read-run.js";
import { replacementFinder } from "./replacements.js";
import { TestExecutor } from "./test-executor.js";
import type { RunOptions, TestRun } from "./types.js";

const POKE_SECONDS = 0.01;

/** Runs a DAG to its end on the real engine, in a state folder of its own. A failed run is no exception. */
export async function runDag(path: string, dagId: string, options: RunOptions = {}): Promise<TestRun> {
  const {
    replace = {},
    conf = {},
    logicalDate = new Date(),
    connections = {},
    variables = {},
    callbacks,
    ...flags
  } = options;
  const time = new Date(logicalDate).getTime();
  if (Number.isNaN(time)) throw new UserError(`The logicalDate "${logicalDate}" is not a date.`);
  const project = loadSettings({ ...flags, dags: path });
  const dags: DagSource = {
    find: async (id) => (await loadProject(project, id)).dags[0],
    requestRun: ({ dag, version }, run) =>
      manualRun({ dag: forTest(dag, callbacks === true), version }, run, project),
  };
  const request = await dags.requestRun(await compileOne(project, dagId), {
    conf: toValue(conf),
    logicalDate: time,
  });
  const replacementOf = replacementFinder(request.dag, replace);

  return withTemporaryStore(async (store, home) => {
    for (const kind of ["connections", "variables"] as const) {
      for (const [name, text] of Object.entries({ connections, variables }[kind]))
        await store[kind].set(name, text);
    }
    const { dagsFolder, python, limits } = project;
    const engine = await Engine.start({
      ...engineOptions({ ...project, home, secretFiles: {} }, store),
      dags,
      createExecutor: (listener) =>
        new TestExecutor({ dagsFolder, home, python, limits }, replacementOf, listener),
    });
    const ended = await runToEnd(engine, request).finally(() => engine.stop());
    return readRun(store, ended);
  });
}

/** Never the project's own database, whatever its settings say. */
async function withTemporaryStore(work: (store: Store, home: string) => Promise<TestRun>): Promise<TestRun> {
  const home = await mkdtemp(join(tmpdir(), "dagfleet-test-"));
  try {
    const store = await Store.open(sqliteBackend(home));
    return await work(store, home).finally(() => store.close());
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

async function runToEnd(engine: Engine, request: RunRequest): Promise<RunRecord> {
  const [created] = await engine.createRuns([request]);
  await engine.whenIdle();
  return engine.whenEnded((created as RunRecord).id);
}

async function compileOne(settings: Settings, dagId: string): Promise<CompiledDag> {
  const [found] = (await loadProject(settings, dagId)).dags;
  if (found) return found;
  const { dags, diagnostics } = await loadProject(settings);
  const errors = diagnostics
    .filter(({ severity }) => severity === "error")
    .map(({ file, line, message }) => `\n${relative(settings.dagsFolder, file)}:${line}: ${message}`);
  const ids = dags.map(({ dag }) => dag.id);
  throw new UserError(`No DAG "${dagId}" compiles.${didYouMean(dagId, ids)}${errors.slice(0, 20).join("")}`);
}

function forTest(dag: Dag, keepsCallbacks: boolean): Dag {
  const dropped = keepsCallbacks ? {} : { callbacks: undefined };
  return { ...dag, ...dropped, tasks: dag.tasks.map((task) => ({ ...withoutWaits(task), ...dropped })) };
}

function withoutWaits(task: Task): Task {
  const {
    retryDelaySeconds: _,
    maxRetryDelaySeconds: __,
    rateLimit: ___,
    ...perLane
  } = task.laneSettings ?? {};
  const pokes = OPERATORS.some(
    ({ name, parameters }) => name === task.operator && "poke_interval" in parameters,
  );
  return {
    ...task,
    retryDelaySeconds: 0,
    exponentialBackoff: undefined,
    rateLimit: undefined,
    laneSettings: task.laneSettings && perLane,
    args: pokes ? { ...task.args, poke_interval: POKE_SECONDS, exponential_backoff: false } : task.args,
  };
}
