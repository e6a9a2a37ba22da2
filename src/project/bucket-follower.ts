import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { type Clock, sleepUntil } from "../engine/clock.js";
import type { Dag } from "../model/dag.js";
import { messageOf, UserError } from "../model/user-error.js";
import type { BucketCopy } from "./bucket-copy.js";
import { serverSettings } from "./server-settings.js";
import type { Settings } from "./settings.js";

/** Keeps the copy of a bucket in step for as long as a server or worker lives. S3 tells of no changes, so it asks. */
export class BucketFollower {
  /** Why the copy may be behind. */
  faults: readonly string[] = [];
  private readonly listeners = new Set<() => void>();
  private readonly stopping = new AbortController();
  private readonly latest = new Map<string, { readonly digest: string; readonly arrived: Promise<true> }>();
  /** Each run brings its own copy of a DAG, which is hashed once. */
  private readonly arrivals = new WeakMap<Dag, Promise<true> | undefined>();
  private current: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;

  private constructor(private readonly copy: BucketCopy) {}

  /** Undefined for a local DAG folder. While S3 cannot be reached, a copy from before will do. */
  static async start(
    { bucket, dags, server, env }: Settings,
    clock: Clock,
    report: (fault: string) => void,
  ): Promise<BucketFollower | undefined> {
    if (!bucket) return undefined;
    const { syncSeconds } = serverSettings(server, {}, env);
    const { BucketCopy } = await import("./bucket-copy.js");
    const follower = new BucketFollower(new BucketCopy(bucket, dags));
    await follower.catchUp();
    if (!existsSync(dags)) {
      await follower.stop();
      throw new UserError(follower.faults[0] ?? `${bucket.url} holds no files`);
    }
    const reportFaults = (): void => {
      for (const fault of follower.faults) report(fault);
    };
    reportFaults();
    follower.onFaults(reportFaults);
    void follower.poll(clock, syncSeconds * 1000);
    return follower;
  }

  /** Resolves after a sync that began after this call. Never rejects. */
  catchUp(): Promise<void> {
    this.next ??= this.current.then(() => {
      this.next = undefined;
      this.current = this.sync();
      return this.current;
    });
    return this.next;
  }

  /** The server may have seen an upload first, so a DAG that is new here waits for one more sync. */
  awaitCode(dag: Dag): Promise<true> | undefined {
    if (!this.arrivals.has(dag)) {
      const digest = createHash("sha256").update(JSON.stringify(dag)).digest("hex");
      if (this.latest.get(dag.id)?.digest !== digest)
        this.latest.set(dag.id, { digest, arrived: this.catchUp().then(() => true) });
      this.arrivals.set(dag, this.latest.get(dag.id)?.arrived);
    }
    return this.arrivals.get(dag);
  }

  /** Calls `listener` whenever `faults` change, until the function that it returns is called. */
  onFaults(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.copy.close();
    await this.current;
  }

  private async poll(clock: Clock, periodMs: number): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await sleepUntil(clock, clock.now() + periodMs, signal);
      await this.catchUp();
    }
  }

  private async sync(): Promise<void> {
    if (this.stopping.signal.aborted) return;
    const before = this.faults.join();
    try {
      this.faults = await this.copy.sync();
    } catch (error) {
      this.faults = [messageOf(error)];
    }
    if (this.faults.join() === before || this.stopping.signal.aborted) return;
    for (const listener of this.listeners) listener();
  }
}
