// The real engine on a real database, with a clock and an executor that the test works by hand.
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { Engine } from "../../src/engine/engine.js";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";
import { parseRate } from "../../src/model/rate.js";
import { RunReport } from "../../src/project/run-report.js";
import { Catalog } from "../../src/service/catalog.js";
import { Control } from "../../src/service/control.js";
import { Leader } from "../../src/service/leader.js";
import { sqliteBackend } from "../../src/store/sqlite.js";
import { Store } from "../../src/store/store.js";
import { FakeClock } from "./fake-clock.js";

export const ok = (value?) => ({
  kind: "success",
  ...(value != null && { outputs: { return_value: value } }),
});
export const failed = (error = "boom") => ({ kind: "failed", error });
export const skipped = { kind: "skipped", reason: "" };

export const versioned = (dag) => ({
  dag,
  version: createHash("sha1").update(JSON.stringify(dag)).digest("hex"),
});

export class ScriptedEngine {
  /** Replaced to run the same tests on another database, or through a `ScriptedBroker`. */
  static newBackend = async (home) => sqliteBackend(home);
  static startBroker = async (_store, _settings) => undefined;

  private broker;
  clock = new FakeClock();
  home = mkdtempSync(path.join(tmpdir(), "dagfleet-engine-"));
  /** Attempts that have started and not finished, each with its `name`, `taskId` and `dagId`. */
  running = [];
  /** Every attempt ever started. */
  history = [];
  cancelled = [];
  onStart = (_attempt) => {};
  private activity = 0;
  store;
  engine;
  listener;
  /** With the `serve` setting, the engine is a server's, which also schedules. */
  leader;
  catalog;
  control;
  troubles = [];

  private constructor(private settings) {}

  static async create(settings = {}) {
    const rig = new ScriptedEngine(settings);
    rig.store = settings.beside?.store ?? (await Store.open(await ScriptedEngine.newBackend(rig.home)));
    rig.broker = await ScriptedEngine.startBroker(rig.store, settings);
    await rig.boot();
    return rig;
  }

  static async forThisTest(settings = {}) {
    const rig = await ScriptedEngine.create(settings);
    onTestFinished(() => rig.dispose());
    return rig;
  }

  private async boot() {
    const { parallelism = 32, pools = {}, rateLimits = {}, limits = {} } = this.settings;
    const runs = new Map();
    const options = {
      store: this.store,
      clock: this.clock,
      limits: { ...DEFAULT_LIMITS, ...limits },
      capacity: {
        parallelism,
        pools: new Map(Object.entries(pools)),
        rateLimits: new Map(Object.entries(rateLimits).map(([name, rate]) => [name, parseRate(rate)])),
      },
      dags: { requestRun: async (target, run) => ({ ...target, ...run }) },
      readOutput: async (output) => output,
      createExecutor: (listener) => {
        this.listener = listener;
        return {
          openRun: (run) => runs.set(run.id, run),
          closeRun: (id) => runs.delete(id),
          start: (attempts) => {
            for (const attempt of attempts) this.started(attempt, runs.get(attempt.runId).dag);
          },
          cancel: (token) => {
            const attempt = this.running.find((each) => each.token === token);
            if (!attempt) return;
            this.cancelled.push(attempt.name);
            this.report(attempt, { kind: "lost" });
          },
          stop: async () => {
            this.running = [];
          },
        };
      },
    };
    const { createExecutor } = options;
    if (this.broker)
      options.createExecutor = (listener, id) => this.broker.createExecutor(listener, id, createExecutor);
    if (this.settings.serve) {
      this.catalog = new Catalog(this.store);
      this.control = new Control(this.store, this.clock);
      await this.catalog.refresh();
      const patience = { storeTrouble: (error) => this.troubles.push(error?.code) };
      this.leader = await Leader.start(
        { ...options, patience },
        this.catalog,
        this.home,
        this.settings.duties?.bind(null, this),
      );
    }
    this.engine = this.leader?.engine ?? (await Engine.start(options));
    this.engine.observe(() => this.activity++);
  }

  private started(attempt, dag) {
    const taskId = dag.tasks[attempt.task].id;
    const label = attempt.key ?? (attempt.mapIndex < 0 ? undefined : attempt.mapIndex);
    const name = label === undefined ? taskId : `${taskId}[${label}]`;
    const started = { ...attempt, name, taskId, dagId: dag.id, at: this.clock.time };
    this.running.push(started);
    this.history.push(started);
    this.onStart(started);
  }

  get names() {
    return this.running.map(({ name }) => name);
  }

  async start(dag, request = {}) {
    const [{ id }] = await this.engine.createRuns([{ ...versioned(dag), ...request }]);
    await this.settle();
    return id;
  }

  async deploy(dags, retired = []) {
    await this.catalog.deploy(
      dags.map((dag) => ({ ...versioned(dag), file: "dags.yml" })),
      retired,
      this.clock.time,
    );
    await this.settle();
  }

  /** Waits for what another process has caused through the store. */
  async until(condition) {
    while (!(await condition())) await setImmediate();
    await this.settle();
  }

  /** Waits until the engine has nothing more to do by itself. */
  async settle() {
    for (let seen = -1; seen !== this.activity; ) {
      seen = this.activity;
      // A server's scheduler is one step further from the engine.
      for (const _ of this.leader ? [1, 2] : [1]) {
        await this.engine.cancel([]);
        do await setImmediate();
        while (this.engine.driver.loop.state === "stepping" && this.store.isShared);
      }
      if (await this.broker?.settle()) this.activity++;
    }
  }

  report(attempt, outcome) {
    this.running.splice(this.running.indexOf(attempt), 1);
    this.activity++;
    this.listener.finished(attempt.token, outcome);
  }

  async finish(name, outcome = ok()) {
    const attempt = this.running.find((each) => each.name === name);
    if (!attempt) throw new Error(`${name} is not running; these are: ${this.names}`);
    this.report(attempt, outcome);
    await this.settle();
  }

  async wait(milliseconds) {
    const until = this.clock.time + milliseconds;
    do {
      this.clock.moveTo(Math.max(this.clock.time, Math.min(until, this.clock.nextAlarm)));
      await this.settle();
    } while (this.clock.time < until);
  }

  /** Finishes attempts as `script` says, passing time as needed, until only those it holds (undefined) are left. */
  async play(script = (_attempt) => ok()) {
    for (;;) {
      await this.settle();
      const outcomes = [];
      for (const attempt of [...this.running]) outcomes.push([attempt, await script(attempt)]);
      const ending = outcomes.filter(([, outcome]) => outcome);
      for (const [attempt, outcome] of ending) this.report(attempt, outcome);
      if (ending.length > 0) continue;
      if (this.running.length > 0 || this.clock.nextAlarm === Infinity) return;
      this.clock.moveTo(this.clock.nextAlarm);
    }
  }

  /** All the pages of an answer. */
  async ask(attempt, kind, query) {
    const ask = this.listener.askFor(attempt.token);
    let page = await ask(kind, query);
    if (!page.many) return page.output;
    const items = [...page.items];
    while (page.cursor !== undefined) {
      page = await ask(kind, { ...query, cursor: page.cursor });
      items.push(...page.items);
    }
    return items;
  }

  pull(attempt, task) {
    return this.ask(attempt, "output", { task, key: "return_value" });
  }

  /** Drops all that is in memory, as a crash would, and starts a new engine on the same database. */
  async crash(downFor = 0) {
    await (this.leader ?? this.engine).stop();
    this.clock.time += downFor;
    await this.boot();
  }

  async clear(runId, selection) {
    const cleared = await this.engine.clear(runId, { downstream: false, ...selection });
    await this.settle();
    return cleared;
  }

  /** The run's record, and its instances by name. */
  async read(runId) {
    const run = await this.store.runs.find(runId);
    const report = await RunReport.of(this.store, run);
    const tasks = {};
    for (const { id } of report.dag.tasks) {
      for await (const page of report.instances(report.graph.vertices.get(id))) {
        for (const record of page) {
          const label = record.key ?? (record.mapIndex < 0 ? undefined : record.mapIndex);
          const item = record.key !== null && record.position !== null ? `#${record.position}` : "";
          tasks[label === undefined ? id : `${id}[${label}]${item}`] = record;
        }
      }
    }
    const states = Object.fromEntries(Object.entries(tasks).map(([name, { state }]) => [name, state]));
    return { ...run, tasks, states, report };
  }

  async dispose() {
    await (this.leader ?? this.engine).stop();
    await this.broker?.stop();
    if (!this.settings.beside) await this.store.close();
    rmSync(this.home, { recursive: true });
  }
}
