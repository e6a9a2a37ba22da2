import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import type { CompiledDag } from "../compile/index.js";
import { Engine } from "../engine/engine.js";
import type { RunRequest } from "../engine/new-run.js";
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
import { replacementsFor } from "./replacements.js";
import { TestExecutor } from "./test-executor.js";
import type { Replacement, RunOptions, TestRun } from "./types.js";

const POKE_SECONDS = 0.01;

/** Runs a DAG to its end on the real engine, in a state folder of its own. A failed run is no exception. */
export async function runDag(path: string, dagId: string, options: RunOptions = {}): Promise<TestRun> {
  const { replace = {}, conf = {}, logicalDate = new Date(), variables = {}, callbacks, ...flags } = options;
  const time = new Date(logicalDate).getTime();
  if (Number.isNaN(time)) throw new UserError(`The logicalDate "${logicalDate}" is not a date.`);
  const project = loadSettings({ ...flags, dags: path });
  const compiled = await compileOne(project, dagId);
  const dag = forTest(compiled.dag, callbacks === true);
  const replacements = replacementsFor(dag, replace);
  const run = { conf: toValue(conf), logicalDate: time };
  const request = await manualRun({ dag, version: compiled.version }, run, project);

  const home = await mkdtemp(join(tmpdir(), "dagfleet-test-"));
  try {
    return await runIn({ ...project, home }, request, replacements, variables);
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

async function runIn(
  settings: Settings,
  request: RunRequest,
  replacements: ReadonlyMap<string, Replacement>,
  variables: Readonly<Record<string, string>>,
): Promise<TestRun> {
  const { dagsFolder, home, python, limits } = settings;
  // Never the project's own database, whatever its settings say.
  const store = await Store.open(sqliteBackend(home));
  try {
    for (const [name, value] of Object.entries(variables)) await store.variables.set(name, value);
    const engine = await Engine.start({
      ...engineOptions(settings, store),
      createExecutor: (listener) =>
        new TestExecutor({ dagsFolder, home, python, limits }, replacements, listener),
    });
    const ended = await engine
      .createRuns([request])
      .then(([record]) => engine.whenEnded((record as RunRecord).id))
      .finally(() => engine.stop());
    return await readRun(store, ended, home);
  } finally {
    await store.close();
  }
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
