import { Fifo } from "../core/fifo.js";
import type { Instance } from "../core/run/instance.js";
import type { TaskNode } from "../core/run/task-node.js";
import type { Attempt, CallbackCause } from "../model/attempt.js";
import type { CallbackEvent } from "../model/dag.js";
import { NO_INDEX, newTaskRecord, type TaskRecord } from "../model/records.js";
import type { TaskState } from "../model/states.js";
import { attemptOf } from "./attempts.js";
import type { LiveRun } from "./live-run.js";

/** Callbacks take no task's slot, so they have a bound of their own. */
const MOST_AT_ONCE = 8;
const TIMEOUT_SECONDS = 600;

const EVENTS: Partial<Record<TaskState, CallbackEvent>> = {
  success: "success",
  failed: "failure",
  skipped: "skipped",
  up_for_retry: "retry",
};

interface Call {
  readonly run: LiveRun;
  readonly node: TaskNode;
  readonly record: TaskRecord;
  readonly cause: CallbackCause;
}

/**
 * Calls `on_success_callback` and its kin, once what they are about is on disk. The engine does it, not
 * the task's process, so they are called after a crash or a time-out of the task too. They change no state.
 */
export class Callbacks {
  private readonly waiting = new Fifo<Call>();
  private readonly running = new Map<number, Call>();

  constructor(private readonly newToken: () => number) {}

  get size(): number {
    return this.waiting.size + this.running.size;
  }

  find(token: number): Call | undefined {
    return this.running.get(token);
  }

  afterTry(run: LiveRun, { node, record }: Instance): void {
    const event = EVENTS[record.state];
    if (!event || !node.vertex.task.callbacks?.[event]) return;
    this.add({
      run,
      node,
      record: { ...record },
      cause: { of: "task", event, state: record.state, error: record.error },
    });
  }

  /** As in Airflow, a DAG's callback sees the run from one of its tasks: the one that failed, or the last. */
  afterRun(run: LiveRun): void {
    const { state, error } = run.record;
    const event = state === "success" ? "success" : "failure";
    const { machine } = run;
    if (!machine || !run.dag.callbacks?.[event]) return;
    const { node, record } = machine.speaker() ?? {};
    if (!node) return;
    const cause = { of: "dag", event, state, error: error ?? machine.firstFailure?.error ?? null } as const;
    this.add({ run, node, record: record ?? newTaskRecord(node.vertex.id, NO_INDEX, NO_INDEX, null), cause });
  }

  /** The attempts that may start now. */
  take(): Attempt[] {
    const attempts: Attempt[] = [];
    while (this.waiting.size > 0 && this.running.size < MOST_AT_ONCE) {
      const call = this.waiting.shift() as Call;
      const token = this.newToken();
      this.running.set(token, call);
      const { item, reportStart, ...attempt } = attemptOf(call, call.run.record.id, token);
      attempts.push({
        ...attempt,
        tryNumber: Math.max(attempt.tryNumber, 1),
        timeoutSeconds: TIMEOUT_SECONDS,
        callback: call.cause,
        queue: call.node.settings.queue,
      });
    }
    return attempts;
  }

  /** Returns the callback's run, or undefined if the token is not a callback's. */
  finished(token: number): LiveRun | undefined {
    const { run } = this.running.get(token) ?? {};
    this.running.delete(token);
    if (run) run.openCallbacks--;
    return run;
  }

  private add(call: Call): void {
    call.run.openCallbacks++;
    this.waiting.push(call);
  }
}
