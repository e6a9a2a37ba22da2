import type { Attempt, RunInfo } from "../model/attempt.js";
import type { Executor, ExecutorListener, WorkerOptions } from "./executor.js";
import { WorkerProcess } from "./worker-process.js";

/** Carries out attempts on this machine, through one worker process that it replaces if it dies. */
export class LocalExecutor implements Executor {
  readonly #options: WorkerOptions;
  readonly #listener: ExecutorListener;
  readonly #runs = new Map<string, RunInfo>();
  /** The current one, and any dead ones whose processes are still being killed. */
  readonly #workers = new Set<WorkerProcess>();
  #worker: WorkerProcess;
  #isStopped = false;

  constructor(options: WorkerOptions, listener: ExecutorListener) {
    this.#options = options;
    this.#listener = listener;
    this.#worker = this.#newWorker();
  }

  openRun(run: RunInfo): void {
    this.#runs.set(run.id, run);
    this.#worker.post(["open", run]);
  }

  closeRun(runId: string): void {
    this.#runs.delete(runId);
    this.#worker.post(["close", runId]);
  }

  start(attempts: readonly Attempt[]): void {
    if (this.#isStopped) {
      for (const { token } of attempts)
        queueMicrotask(() => this.#listener.finished(token, { kind: "lost" }));
      return;
    }
    // Only when there is work, so that a worker which cannot start does not start over and over.
    if (!this.#worker.isAlive) this.#worker = this.#newWorker();
    this.#worker.start(attempts);
  }

  cancel(token: number): void {
    this.#worker.post(["cancel", token]);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#workers].map((worker) => worker.stop()));
  }

  #newWorker(): WorkerProcess {
    const worker = new WorkerProcess(this.#options, this.#listener);
    this.#workers.add(worker);
    void worker.ended.then(() => this.#workers.delete(worker));
    for (const run of this.#runs.values()) worker.post(["open", run]);
    return worker;
  }
}
