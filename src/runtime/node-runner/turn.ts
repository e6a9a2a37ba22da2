import { UserError } from "../../model/user-error.js";
import type { Job, LogAddress, Question, TaskInfo } from "../protocol.js";
import type { Channel } from "./channel.js";

/** What a function's arguments and context need of a turn. `dagfleet/testing` makes one in its own process. */
export type TaskTurn = Pick<Turn, "task" | "job" | "signal" | "ask" | "mustBeRunning"> & {
  readonly channel: Pick<Channel, "sendJson">;
};

/** One job's turn in a warm runner. Whatever the task leaves behind can still reach it afterwards. */
export class Turn {
  isOver = false;
  /** The runner must take no other job. */
  retires = false;
  /** Ends the turn with an error that nothing caught. */
  fail: (error: unknown) => void = () => {};
  #controller: AbortController | undefined;

  constructor(
    readonly channel: Channel,
    readonly task: TaskInfo,
    readonly job: Job,
  ) {}

  get log(): LogAddress | undefined {
    const [{ run }, { instance }] = [this.task, this.job];
    if (!run || !instance) return undefined;
    return { runId: run.runId, task: run.task, mapIndex: instance.mapIndex, tryNumber: instance.tryNumber };
  }

  /** Until a task asks for this, SIGTERM simply kills the runner. */
  get signal(): AbortSignal {
    if (this.#controller === undefined && !this.isOver) process.once("SIGTERM", this.#abort);
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  async ask<Reply>(question: Question): Promise<Reply> {
    this.mustBeRunning();
    return this.channel.ask<Reply>(question);
  }

  mustBeRunning(): void {
    if (this.isOver) throw new UserError("The task has ended, so its context can no longer be used");
  }

  end(): void {
    this.isOver = true;
    if (this.#controller) process.off("SIGTERM", this.#abort);
  }

  readonly #abort = () => {
    this.retires = true;
    this.#controller?.abort(new Error("The task timed out or was cancelled"));
  };
}
