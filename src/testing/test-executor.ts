import { Execution } from "../execute/execution.js";
import type { Executor, ExecutorListener, WorkerOptions } from "../execute/executor.js";
import { LocalExecutor } from "../execute/local-executor.js";
import { Masker } from "../execute/masker.js";
import { Plan } from "../execute/plan.js";
import type { Attempt, Outcome, RunInfo } from "../model/attempt.js";
import { secretsOfEnvironment } from "../model/sensitive.js";
import { mappingOf } from "../model/value.js";
import { call } from "../operators/call.js";
import type { Operator } from "../operators/operator.js";
import type { ResolvedLeaf } from "../runtime/protocol.js";
import { FilesInFolder } from "../store/run-files/in-folder.js";
import { callReplacement, type ReplacementFinder } from "./replacements.js";
import type { Replacement } from "./types.js";

/** These still act on what a replacement returns, so a replaced branch branches. */
const CALLS_ITS_FUNCTION = /^(call|branch|short_circuit|sensor)$/;

/** Carries out replaced tasks here, with their real arguments, and the others as they always are. */
export class TestExecutor implements Executor {
  readonly #listener: ExecutorListener;
  readonly #executions = new Map<number, Execution>();
  readonly #masker = new Masker(secretsOfEnvironment(process.env));
  readonly #runs = new Map<string, RunInfo>();
  /** Started only when a real task needs it. */
  #real: LocalExecutor | undefined;

  constructor(
    private readonly options: WorkerOptions,
    private readonly replacementOf: ReplacementFinder,
    listener: ExecutorListener,
  ) {
    this.#listener = {
      started: (token) => listener.started(token),
      finished: (token, outcome) => listener.finished(token, withoutPause(outcome)),
      askFor: (token) => listener.askFor(token),
    };
  }

  openRun(run: RunInfo): void {
    this.#runs.set(run.id, run);
    this.#real?.openRun(run);
  }

  closeRun(runId: string): void {
    this.#runs.delete(runId);
    this.#real?.closeRun(runId);
  }

  start(attempts: readonly Attempt[]): void {
    for (const attempt of attempts) {
      const run = this.#runs.get(attempt.runId) as RunInfo;
      const found = attempt.callback ? undefined : this.replacementOf(run.dag, attempt.task);
      if (found) void this.#carryOut(attempt, run, found.replacement);
      else this.#realExecutor().start([attempt]);
    }
  }

  cancel(token: number): void {
    (this.#executions.get(token) ?? this.#real)?.cancel(token);
  }

  async stop(): Promise<void> {
    for (const execution of this.#executions.values()) execution.cancel();
    await this.#real?.stop();
  }

  #realExecutor(): LocalExecutor {
    if (this.#real) return this.#real;
    this.#real = new LocalExecutor(this.options, this.#listener);
    for (const run of this.#runs.values()) this.#real.openRun(run);
    return this.#real;
  }

  async #carryOut(attempt: Attempt, run: RunInfo, replacement: Replacement): Promise<void> {
    const { token } = attempt;
    const plan = new ReplacedPlan(run, attempt.task);
    const execution: Execution = new Execution(
      plan,
      attempt,
      { ask: this.#listener.askFor(token), started: () => this.#listener.started(token) },
      {
        call: (info, job, watcher) => {
          const kwargs = plan.hasFunction
            ? job.kwargs
            : mappingOf<ResolvedLeaf>(Object.entries(execution.args));
          return callReplacement(replacement, info, { ...job, kwargs }, watcher);
        },
        command: () => Promise.reject(new Error("A replaced task runs no command")),
      },
      this.options,
      this.#masker,
      new FilesInFolder(this.options.home),
    );
    this.#executions.set(token, execution);
    const outcome = await execution.carryOut();
    this.#executions.delete(token);
    this.#listener.finished(token, outcome);
  }
}

/** Whatever its operator, the task calls a function. One that had none passes it the operator's arguments. */
class ReplacedPlan extends Plan {
  declare readonly task: Plan["task"];
  declare readonly operator: Operator;
  readonly hasFunction: boolean;

  constructor(run: RunInfo, position: number) {
    super(run, position);
    const { task, operator } = this;
    this.hasFunction = task.callable !== undefined;
    this.task = { ...task, callable: task.callable ?? { runtime: "python", path: task.operator } };
    if (!CALLS_ITS_FUNCTION.test(task.operator))
      this.operator = { ...(operator ?? call), execute: call.execute };
  }
}

function withoutPause(outcome: Outcome): Outcome {
  return outcome.kind === "postponed" ? { ...outcome, seconds: 0 } : outcome;
}
