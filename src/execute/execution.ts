import type { Callable } from "../model/arg.js";
import { type Ask, type Attempt, type Outcome, RETURN_VALUE, type RunInfo } from "../model/attempt.js";
import type { Connection } from "../model/connection.js";
import type { Task } from "../model/dag.js";
import type { Limits } from "../model/limits.js";
import { LONGEST_TIMER_MS } from "../model/time.js";
import { messageOf, UserError } from "../model/user-error.js";
import type { Value } from "../model/value.js";
import type { ClientRequests } from "../operators/clients/client.js";
import type { OperatorRequest } from "../operators/foreign/protocol.js";
import type { Success, Verdict, Work } from "../operators/operator.js";
import { whyNotSlowDown } from "../operators/slowing-down.js";
import {
  type Failed,
  idempotencyKey,
  type Question,
  type Resolved,
  type Result,
  type Use,
} from "../runtime/protocol.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Command, CommandResult } from "../runtime/shell.js";
import { Brake, type CallResult, INTERRUPTED, type Watcher } from "../runtime/watcher.js";
import type { RunFiles } from "../store/run-files/run-files.js";
import { type Args, Arguments } from "./arguments.js";
import { ancestorsOf, dagAttributes, taskAttributes } from "./definition.js";
import type { WorkerOptions } from "./executor.js";
import type { ForeignArguments } from "./foreign/index.js";
import type { Masker } from "./masker.js";
import { addResult, describeFailure, keepOutputs, paragraph } from "./outcome.js";
import type { Plan } from "./plan.js";
import { Sources } from "./sources.js";
import { clientInfo, instanceFacts, taskInfo } from "./task-info.js";
import { TaskLog } from "./task-log.js";

const TEMPLATE_TAG = /\{[{%#]/;

/** How an attempt reaches its engine. */
export interface AttemptListener {
  started(): void;
  readonly ask: Ask;
}

/** Whatever ended a hook without a result ends its task the same way. */
class UnfinishedHook extends Error {
  constructor(readonly verdict: Verdict) {
    super(verdict.kind);
  }
}

/** One attempt, from its arguments to its outcome. */
export class Execution implements Work, Watcher {
  readonly run: RunInfo;
  readonly task: Task;
  readonly limits: Limits;
  readonly brake = new Brake();
  args: Args<Resolved> = {};
  hasTimedOut = false;
  readonly #sources: Sources;
  readonly #arguments: Arguments;
  readonly #outputs = new Map<string, Value>();
  #log: TaskLog | undefined;
  #foreign: ForeignArguments | undefined;
  #hasStarted = false;
  #hasBegun = false;
  #timeoutTimer: NodeJS.Timeout | undefined;
  #endWait: (() => void) | undefined;
  #again: ((result: Result) => Promise<boolean>) | undefined;
  /** Something that the function has read from outside looks like a template. */
  #hasReadTemplateText = false;

  constructor(
    private readonly plan: Plan,
    readonly attempt: Attempt,
    private readonly listener: AttemptListener,
    private readonly runtime: Pick<Runtime, "call" | "command">,
    private readonly options: WorkerOptions,
    private readonly masker: Masker,
    private readonly files: RunFiles,
  ) {
    this.run = plan.run;
    this.task = plan.task;
    this.limits = options.limits;
    this.#sources = new Sources(files, plan.run, attempt, listener.ask, masker);
    this.#arguments = new Arguments(plan, attempt, this.#sources, options);
  }

  /** Never rejects. */
  async carryOut(): Promise<Outcome> {
    try {
      const verdict = await this.#execute();
      this.#stopTimers();
      return await this.#conclude(verdict);
    } catch (error) {
      this.#stopTimers();
      if (!(error instanceof UserError) && error instanceof Error) this.note(error.stack ?? "");
      return await this.#fail({ kind: "failed", error: messageOf(error) });
    } finally {
      if (this.#log) await this.#log.close();
    }
  }

  get hasStarted(): boolean {
    return this.#hasStarted;
  }

  cancel(): void {
    this.brake.pull();
    this.#endWait?.();
  }

  get env(): Readonly<Record<string, string>> {
    return {
      ...this.plan.env,
      AIRFLOW_CTX_TRY_NUMBER: String(this.attempt.tryNumber),
      DAGFLEET_IDEMPOTENCY_KEY: idempotencyKey(this.run.id, this.task.id, this.attempt.mapIndex),
    };
  }

  async call(use: Use, again?: (result: Result) => Promise<boolean>): Promise<CallResult> {
    const { plan, args } = this;
    const info = plan.info ?? (await taskInfo(plan, use, this.#arguments, this.options));
    const instance = instanceFacts(plan, this.attempt);
    const call = { args: args.op_args, kwargs: args.op_kwargs, templatesDict: args.templates_dict, instance };
    this.#again = again;
    return this.runtime.call(info, call, this, this.task.reuseProcess);
  }

  async callHook(
    callable: Callable,
    args: readonly Resolved[],
    use: "hook" | "test" = "hook",
  ): Promise<Value> {
    const plan = this.plan.forFunction({ callable });
    const info = await taskInfo(plan, use, this.#arguments, this.options);
    const result = await this.runtime.call(info, { args, instance: instanceFacts(plan, this.attempt) }, this);
    if (result.kind === "returned") return result.value ?? null;
    throw new UnfinishedHook(result);
  }

  callClient<Name extends keyof ClientRequests>(
    name: Name,
    request: ClientRequests[Name],
  ): Promise<CallResult> {
    this.plan.info ??= clientInfo(name, this.limits);
    return this.runtime.call(this.plan.info, { request }, this);
  }

  connection(id: string): Promise<Connection | undefined> {
    return this.#sources.connection(id);
  }

  holdsSecret(value: Value): boolean {
    return this.masker.secretsIn(value, JSON.stringify(value)).length > 0;
  }

  get ask(): Ask {
    return this.listener.ask;
  }

  command(command: Command, filter = (output: Buffer) => output): Promise<CommandResult> {
    const write = (output: Buffer) => this.write(filter(output));
    return this.runtime.command(command, {
      brake: this.brake,
      started: () => this.started(),
      began: () => this.began(),
      write,
    });
  }

  async renderCommand(text: string): Promise<string> {
    // The function may have copied an outside value into the command, and that must not be rendered.
    const given = JSON.stringify([this.args, this.run.conf, instanceFacts(this.plan, this.attempt)]);
    if (this.#hasReadTemplateText || TEMPLATE_TAG.test(given)) return text;
    const templates = await this.#arguments.templates();
    return templates.command(
      templates.orFile({ $: "template", source: text }, this.plan.operator?.commandFiles),
    );
  }

  wait(seconds: number): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(seconds * 1000, LONGEST_TIMER_MS), true);
      this.#endWait = () => {
        clearTimeout(timer);
        resolve(false);
      };
      if (this.brake.isPulled) this.#endWait();
    });
  }

  note(text: string): void {
    this.#openLog().note(text);
  }

  write(output: Buffer): void {
    this.#openLog().write(output);
  }

  push(key: string, value: Value): void {
    this.#outputs.set(key, value);
  }

  started(): void {
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    const { timeoutSeconds } = this.attempt;
    if (timeoutSeconds === undefined || timeoutSeconds * 1000 > LONGEST_TIMER_MS) return;
    this.#timeoutTimer = setTimeout(() => {
      this.hasTimedOut = !this.brake.isPulled;
      this.cancel();
    }, timeoutSeconds * 1000);
  }

  began(): void {
    if (this.attempt.reportStart && !this.#hasBegun) this.listener.started();
    this.#hasBegun = true;
  }

  async answer(question: Question): Promise<unknown> {
    const answer = await this.#answer(question);
    if (this.plan.operator?.commandFiles)
      this.#hasReadTemplateText ||= TEMPLATE_TAG.test(JSON.stringify([answer]));
    if (question.about !== "operator") this.#foreign?.noteRead(answer);
    return answer;
  }

  async #answer(question: Question): Promise<unknown> {
    const { dag } = this.run;
    switch (question.about) {
      case "output":
        return question.task === this.task.id && this.#outputs.has(question.key)
          ? { many: false, value: this.#outputs.get(question.key) }
          : this.#sources.pull(question.task, question.key, question.mapIndex);
      case "stream":
        return this.#sources.streamPage(question.source, question.from);
      case "connection":
        return (await this.#sources.connection(question.id)) ?? null;
      case "variable":
        return (await this.#sources.variable(question.name)) ?? null;
      case "setVariable":
        return this.#sources.setVariable(question.name, question.value);
      case "definition":
        return question.of === "dag" ? dagAttributes(dag) : taskAttributes(dag, this.task, this.attempt);
      case "ancestors":
        return ancestorsOf(dag, this.task);
      case "operator":
        return this.#foreign?.answer(question.request as OperatorRequest);
      case "poke":
        return !this.brake.isPulled && this.#again?.(question.result);
    }
  }

  async #execute(): Promise<Verdict> {
    const { operator } = this.plan;
    const arriving = this.options.awaitCode?.(this.run.dag);
    if (arriving && !(await this.brake.race(arriving))) return INTERRUPTED;
    if (operator === undefined) return this.#executeForeign();
    const args = this.#arguments.ready() ?? (await this.brake.race(this.#arguments.resolve()));
    if (args === undefined) return INTERRUPTED;
    this.args = args;
    try {
      return await operator.execute(this);
    } catch (error) {
      if (error instanceof UnfinishedHook) return error.verdict;
      throw error;
    }
  }

  /** Airflow's own class does the work, and asks for its arguments once it is loaded. */
  async #executeForeign(): Promise<Verdict> {
    const { ForeignArguments, entry, entryArguments, verdictOf } = await import("./foreign/index.js");
    const { plan, attempt, options, task } = this;
    this.#foreign = new ForeignArguments(plan, attempt, this.#arguments, this.#sources);
    this.args = this.#foreign.resolved;
    const info = plan.info ?? (await taskInfo(plan, "hook", this.#arguments, options, entry("execute")));
    const call = { args: entryArguments(task, options.dagsFolder), instance: instanceFacts(plan, attempt) };
    return verdictOf(this, await this.runtime.call(info, call, this, task.reuseProcess));
  }

  #conclude(verdict: Verdict): Outcome | Promise<Outcome> {
    switch (verdict.kind) {
      case "success":
        return this.#succeed(verdict);
      case "failed":
        return this.#fail(verdict);
      case "skipped":
        this.note(`Skipped: ${verdict.reason}`);
        return { ...verdict, reason: paragraph(this.masker.text(verdict.reason)) };
      case "postponed": {
        if (verdict.why !== "slow_down") return verdict;
        const error = whyNotSlowDown(this.attempt, this.plan.operator);
        if (error) return this.#fail({ kind: "failed", error });
        this.note(`Slowing down for ${verdict.seconds} s`);
        return verdict;
      }
      case "interrupted":
        if (this.hasTimedOut) {
          return this.#fail({ kind: "failed", error: `Timed out after ${this.attempt.timeoutSeconds} s` });
        }
        if (this.#hasStarted) this.note("Stopped before it had finished");
        return { kind: "lost" };
    }
  }

  async #succeed(success: Success): Promise<Outcome> {
    const multipleOutputs = addResult(this.#outputs, success, this.task) || undefined;
    const outputs =
      this.#outputs.size > 0 ? await keepOutputs(this.#outputs, this.#sources, this.limits) : undefined;
    const label = this.task.expansion?.label === undefined ? undefined : await this.#label(success);
    return { kind: "success", outputs, multipleOutputs, steering: success.steering, label };
  }

  /** The engine has already labelled every item that it could. */
  async #label({ added }: Success): Promise<string | undefined> {
    const source = this.task.expansion?.label ?? "";
    if (this.attempt.key !== undefined && !Object.keys(added ?? {}).some((name) => source.includes(name)))
      return;
    const templates = await this.#arguments.templates();
    return paragraph(this.masker.text(await templates.label(source, this.args as Args<Value>, added)));
  }

  async #fail(failure: Failed): Promise<Outcome> {
    const error = describeFailure(
      { ...failure, error: this.masker.text(failure.error) },
      this.options.dagsFolder,
    );
    const { callback } = this.attempt;
    this.note(`${callback ? `on_${callback.event}_callback failed` : "Failed"}: ${error}`);
    this.#outputs.delete(RETURN_VALUE);
    const outputs = await keepOutputs(this.#outputs, this.#sources, this.limits).catch(() => undefined);
    return { kind: "failed", error, final: failure.final, outputs };
  }

  #stopTimers(): void {
    clearTimeout(this.#timeoutTimer);
    this.#endWait?.();
  }

  #openLog(): TaskLog {
    this.#log ??= new TaskLog(this.files, this.attempt, this.limits, this.masker);
    return this.#log;
  }
}
