import { Worker } from "node:worker_threads";
import type { Catalog, DeployedDag } from "../catalog.js";
import { summariesOf } from "./deployed.js";
import type { Calls, Reply } from "./thread-main.js";
import type { WorkshopOptions } from "./workshop.js";

const ENTRY = new URL("../../../dist/service/live-config/thread-main.js", import.meta.url);

interface Running {
  readonly worker: Worker;
  readonly waiting: ((reply: Reply) => void)[];
}

/** The workshop's thread. One that has died, as from lack of memory, is replaced at the next call. */
export class WorkshopThread {
  private running: Running | undefined;
  private isStopped = false;
  private readonly detach: () => void;

  constructor(
    private readonly options: WorkshopOptions,
    private readonly catalog: Catalog,
  ) {
    this.detach = catalog.onChange((changed) => this.running && this.tell(changed));
  }

  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.isStopped) throw new Error("dagfleet is stopping");
      const { worker, waiting } = this.running ?? this.start();
      worker.postMessage([name, args]);
      waiting.push((reply) => ("error" in reply ? reject(reply.error) : resolve(reply.result as never)));
    });
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.detach();
    await this.running?.worker.terminate();
  }

  private start(): Running {
    // Node would close, as the thread ends, each file that it opened and then gave to a socket, as Python's
    // runtime does. By then that number is another's, such as the channel to the worker.
    const worker = new Worker(ENTRY, { workerData: this.options, trackUnmanagedFds: false });
    const running: Running = { worker, waiting: [] };
    const end = (error: unknown): void => {
      if (this.running === running) this.running = undefined;
      for (const answer of running.waiting.splice(0)) answer({ error });
    };
    running.worker
      .on("message", (reply: Reply) => running.waiting.shift()?.(reply))
      .on("error", end)
      .on("exit", () => end(new Error("the compiling thread has ended")));
    this.running = running;
    this.tell(this.catalog.dags.values());
    return running;
  }

  private tell(changed: Iterable<DeployedDag>): void {
    // It fails only if the thread ends, and the next is told everything.
    this.call("update", summariesOf(changed, this.options.project.folder)).catch(() => {});
  }
}
