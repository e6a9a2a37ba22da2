import { Execution } from "../execute/execution.js";
import type { Executor, ExecutorListener, WorkerOptions } from "../execute/executor.js";
import { LocalExecutor } from "../execute/local-executor.js";
import { Plan } from "../execute/plan.js";
import type { Attempt, Outcome, RunInfo } from "../model/attempt.js";
import { mappingOf } from "../model/value.js";
import { call } from "../operators/call.js";
import type { Operator } from "../operators/operator.js";
import type { ResolvedLeaf } from "../runtime/protocol.js";
import { callReplacement } from "./replacements.js";
import type { Replacement } from "./types.js";

/** These still act on what a replacement returns, so a replaced branch branches. */
const CALLS_ITS_FUNCTION = /^(call|branch|short_circuit|sensor)$/;

/** Carries out one run: replaced tasks here, with their real arguments, and the others as they always are. */
export class TestExecutor implements Executor {
  readonly #listener: ExecutorListener;
  readonly #executions = new Map<number, Execution>();
  #run: RunInfo | undefined;
  /** Started only when a real task needs it. */
  #real: LocalExecutor | undefined;

  constructor(
    private readonly options: WorkerOptions,
    private readonly replacements: ReadonlyMap<string, Replacement>,
    listener: ExecutorListener,
  ) {
    this.#listener = {
      started: (token) => listener.started(token),
      finished: (token, outcome) => listener.finished(token, withoutPause(outcome)),
      askFor: (token) => listener.askFor(token),
    };
  }

  openRun(run: RunInfo): void {
    this.#run = run;
  }

  closeRun(runId: string): void {
    this.#real?.closeRun(runId);
  }

  start(attempts: readonly Attempt[]): void {
    const run = this.#run as RunInfo;
    const isReplaced = ({ task }: Attempt): boolean => this.replacements.has(run.dag.tasks[task]?.id ?? "");
    for (const attempt of attempts.filter(isReplaced)) void this.#carryOut(attempt, run);
    const others = attempts.filter((attempt) => !isReplaced(attempt));
    if (others.length === 0) return;
    if (!this.#real) {
      this.#real = new LocalExecutor(this.options, this.#listener);
      this.#real.openRun(run);
    }
    this.#real.start(others);
  }

  cancel(token: number): void {
    (this.#executions.get(token) ?? this.#real)?.cancel(token);
  }

  async stop(): Promise<void> {
    for (const execution of this.#executions.values()) execution.cancel();
    await this.#real?.stop();
  }

  async #carryOut(attempt: Attempt, run: RunInfo): Promise<void> {
    const { token } = attempt;
    const plan = new ReplacedPlan(run, attempt.task);
    const replacement = this.replacements.get(plan.task.id);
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
