import type { Attempt, CallbackCause, Outcome, RunInfo } from "../model/attempt.js";
import { secretsOfEnvironment } from "../model/sensitive.js";
import { Runtime } from "../runtime/runtime.js";
import { FilesInFolder } from "../store/run-files/in-folder.js";
import type { RunFiles } from "../store/run-files/run-files.js";
import { type AttemptListener, Execution } from "./execution.js";
import type { WorkerOptions } from "./executor.js";
import { Masker } from "./masker.js";
import type { LogAddress } from "./paths.js";
import { Plan } from "./plan.js";
import { TaskLog } from "./task-log.js";

interface OpenRun {
  readonly info: RunInfo;
  readonly plans: Plan[];
}

/** Carries out attempts, however they reach it. It runs no code of the user's itself, and limits nothing. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #files: RunFiles;
  readonly #runtime: Runtime;
  readonly #masker = new Masker(secretsOfEnvironment(process.env));
  readonly #runs = new Map<string, OpenRun>();
  readonly #executions = new Map<number, Execution>();
  #onAllEnded: (() => void) | undefined;

  constructor(options: WorkerOptions, files: RunFiles = new FilesInFolder(options.home)) {
    this.#files = files;
    this.#options = options;
    this.#runtime = new Runtime(options, { lateOutput: (log, text) => this.#writeLate(log, text) });
  }

  openRun(info: RunInfo): void {
    this.#runs.set(info.id, { info, plans: [] });
    for (const language of new Set(info.dag.tasks.map(({ callable }) => callable?.runtime))) {
      if (language) this.#runtime.warmUp(language);
    }
  }

  closeRun(runId: string): void {
    this.#runs.delete(runId);
  }

  /** Never rejects. When it resolves, the attempt's processes are dead or idle, and its log is written. */
  async carryOut(attempt: Attempt, listener: AttemptListener): Promise<Outcome> {
    const run = this.#runs.get(attempt.runId);
    if (run === undefined) return { kind: "lost" };
    const plan = run.plans[attempt.task] ?? new Plan(run.info, attempt.task);
    run.plans[attempt.task] = plan;
    if (attempt.callback) return this.#callBack(plan, attempt, listener, attempt.callback);
    if (plan.task.callbacks?.execute && !attempt.postponed) {
      const cause = { of: "task", event: "execute", state: "running", error: null } as const;
      if ((await this.#callBack(plan, attempt, listener, cause)).kind === "lost") return { kind: "lost" };
    }
    return this.#execute(plan, attempt, listener);
  }

  /** A callback that fails says so in the log, and changes nothing. */
  async #callBack(
    plan: Plan,
    attempt: Attempt,
    { ask }: AttemptListener,
    cause: CallbackCause,
  ): Promise<Outcome> {
    const { callbacks } = cause.of === "dag" ? plan.run.dag : plan.task;
    const { item, ...common } = attempt;
    for (const each of callbacks?.[cause.event] ?? []) {
      const outcome = await this.#execute(
        plan.forFunction(each),
        { ...common, callback: cause },
        { ask, started() {} },
      );
      if (outcome.kind === "lost") return outcome;
    }
    return { kind: "success" };
  }

  async #execute(plan: Plan, attempt: Attempt, listener: AttemptListener): Promise<Outcome> {
    const execution = new Execution(
      plan,
      attempt,
      listener,
      this.#runtime,
      this.#options,
      this.#masker,
      this.#files,
    );
    this.#executions.set(attempt.token, execution);
    const outcome = await execution.carryOut();
    this.#executions.delete(attempt.token);
    if (this.#executions.size === 0) this.#onAllEnded?.();
    return outcome;
  }

  /** How many attempts wait for a runner. */
  get queued(): number {
    let count = 0;
    for (const { hasStarted } of this.#executions.values()) if (!hasStarted) count++;
    return count;
  }

  cancel(token: number): void {
    this.#executions.get(token)?.cancel();
  }

  /** Cancels every attempt, which gives it a moment to tidy up, and resolves when no process is left. */
  async stop(): Promise<void> {
    if (this.#executions.size > 0) {
      const allEnded = new Promise<void>((resolve) => {
        this.#onAllEnded = resolve;
      });
      for (const execution of this.#executions.values()) execution.cancel();
      await allEnded;
    }
    await this.kill();
  }

  /** As `stop`, with no moment's grace. */
  kill(): Promise<void> {
    return this.#runtime.stop();
  }

  #writeLate(address: LogAddress, text: string): void {
    // The folder of a run that has been closed may have been deleted.
    if (!this.#runs.has(address.runId)) return;
    const log = new TaskLog(this.#files, address, this.#options.limits, this.#masker);
    log.write(Buffer.from(text));
    void log.close();
  }
}
