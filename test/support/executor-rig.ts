import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, onTestFinished, vi } from "vitest";
import { LocalExecutor } from "../../src/execute/local-executor.js";
import { logName } from "../../src/execute/paths.js";
import { readOutput } from "../../src/execute/stored-outputs.js";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";
import { FilesInFolder } from "../../src/store/run-files/in-folder.js";
import { dag, task } from "./model-dags.js";
import { writeFiles } from "./scratch-folder.js";

export const LOGICAL_DATE = Date.UTC(2026, 2, 15);
export const template = (source) => ({ $: "template", source });
export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 5 });

/** A real `LocalExecutor`, with a stand-in for the engine that gives it one attempt at a time. */
export class Rig {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "dagfleet-rig-")));
  home = join(this.folder, ".home");
  variables = new Map();
  #open = new Map();
  #count = 0;

  constructor({ python = "python3", limits = {} } = {}) {
    const options = {
      dagsFolder: this.folder,
      home: this.home,
      python,
      limits: { ...DEFAULT_LIMITS, ...limits },
    };
    this.executor = new LocalExecutor(options, {
      started: (token) => this.#open.get(token).onStart(),
      finished: (token, outcome) => this.#open.get(token).onFinish(outcome),
      askFor: (token) => async (kind, query) => this.#answer(this.#open.get(token), kind, query),
    });
  }

  write(files) {
    writeFiles(this.folder, files);
  }

  read(file) {
    return existsSync(join(this.folder, file)) ? readFileSync(join(this.folder, file), "utf8") : "";
  }

  /** Task settings that call the function `step` of this source, in a file of its own. */
  py(source, more = {}) {
    const module = `steps_${this.#count++}`;
    this.write({ [`${module}.py`]: dedent(source) });
    return { callable: { runtime: "python", path: `${module}.step` }, ...more };
  }

  ts(source, more = {}) {
    const file = `steps_${this.#count++}.ts`;
    this.write({ [file]: dedent(source) });
    return { callable: { runtime: "node", file, name: "step" }, ...more };
  }

  /**
   * Starts an attempt of a task with these settings, in a run of its own. `ended` gives its outcome with
   * `value` and `log` added. `ask` answers for the engine.
   */
  start(settings, { attempt = {}, run = {}, dag: dagSettings = {}, others = [], ask } = {}) {
    const token = this.#count++;
    const runId = `run-${token}`;
    const times = { logicalDate: LOGICAL_DATE, dataIntervalStart: LOGICAL_DATE, runAfter: LOGICAL_DATE };
    const templates = { native: false, airflow2Names: false, searchPath: ["."], ...dagSettings.templates };
    this.executor.openRun({
      id: runId,
      dag: dag("shop", [task("step", [], settings), ...others], { ...dagSettings, templates }),
      type: "manual",
      ...times,
      dataIntervalEnd: LOGICAL_DATE + 86_400_000,
      startedAt: LOGICAL_DATE,
      conf: {},
      ...run,
    });
    const again = (more = {}) => this.#attempt({ runId, ...attempt, ...more }, ask);
    return { ...again(), again };
  }

  run(settings, options?) {
    return this.start(settings, options).ended;
  }

  async close() {
    await this.executor.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  #attempt(fields, ask) {
    const attempt = {
      token: this.#count++,
      task: 0,
      mapIndex: -1,
      tryNumber: 1,
      maxTries: 0,
      reportStart: true,
      ...fields,
    };
    const file = join(this.home, logName(attempt));
    const log = () => (existsSync(file) ? readFileSync(file, "utf8") : undefined);
    const open = { ask };
    const started = new Promise((resolve) => Object.assign(open, { onStart: resolve }));
    const ended = new Promise((resolve) => Object.assign(open, { onFinish: resolve })).then(
      async (outcome) => {
        const output = outcome.outputs?.return_value;
        return {
          ...outcome,
          value: output === undefined ? undefined : await readOutput(new FilesInFolder(this.home), output),
          log: log(),
        };
      },
    );
    this.#open.set(attempt.token, open);
    this.executor.start([attempt]);
    const printed = async (pattern) => (await until(() => log()?.match(pattern))).slice(1);
    return {
      runId: attempt.runId,
      file,
      started,
      ended,
      log,
      printed,
      cancel: () => this.executor.cancel(attempt.token),
    };
  }

  #answer({ ask }, kind, query) {
    if (kind === "getVariable") return { value: this.variables.get(query.name) };
    if (kind !== "setVariable") return ask(kind, query);
    if (query.value === undefined) this.variables.delete(query.name);
    else this.variables.set(query.name, query.value);
    return {};
  }
}

/** One rig for a whole file of tests. */
export function sharedRig(options?) {
  const rig = new Rig(options);
  afterAll(() => rig.close());
  return rig;
}

export function ownRig(options?) {
  const rig = new Rig(options);
  onTestFinished(() => rig.close());
  return rig;
}

export const command = (source, args = {}, operator = "run") => ({
  operator,
  taskflow: undefined,
  args: { [operator === "run" ? "command" : "bash_command"]: source, ...args },
});

/** An `ask` for tasks whose outputs are these. A list is the results of a mapped task, or the lanes of a group. */
export const outputsOf =
  (tasks, pageSize = 1000) =>
  (_kind, { task, group, key, cursor = 0, mapIndexes }) => {
    const outputs = tasks[task ?? group];
    if (!Array.isArray(outputs))
      return { many: false, output: outputs?.[key], multipleOutputs: false, succeeded: true };
    if (mapIndexes)
      return { many: true, items: mapIndexes.flatMap((index) => outputs.slice(index, index + 1)) };
    const end = cursor + pageSize;
    return { many: true, items: outputs.slice(cursor, end), cursor: end < outputs.length ? end : undefined };
  };

export function dedent(source) {
  const text = source.replace(/^\n/, "");
  const margin = /^ */.exec(text)[0];
  return `${text.replace(new RegExp(`^${margin}`, "gm"), "").trimEnd()}\n`;
}

/** A zombie that nothing has reaped yet counts as dead. */
export function isAlive(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}
