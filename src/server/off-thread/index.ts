import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { UserError } from "../../model/user-error.js";
import type { Jobs, Reply } from "./worker.js";

const WORKER = new URL("../../../dist/server/off-thread/worker.js", import.meta.url);
const LONGEST_JOB_MS = 60_000;

let lastJob: Promise<unknown> = Promise.resolve();

/** Does work that cannot be cut into steps, away from the engine. Jobs take turns, and leave no thread behind. */
export function offThread<Name extends keyof Jobs>(
  job: Name,
  input: Parameters<Jobs[Name]>[0],
  caller: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const done = lastJob.then(async () => {
    caller.throwIfAborted();
    const worker = new Worker(WORKER, { workerData: { job, input } });
    const giveUp = new AbortController();
    const abort = (): void => giveUp.abort();
    const timer = setTimeout(abort, LONGEST_JOB_MS);
    caller.addEventListener("abort", abort);
    try {
      const [reply] = (await once(worker, "message", { signal: giveUp.signal })) as [Reply];
      if ("refusal" in reply) throw new UserError(reply.refusal);
      return reply.result as Awaited<ReturnType<Jobs[Name]>>;
    } finally {
      clearTimeout(timer);
      await worker.terminate();
    }
  });
  lastJob = done.then(
    () => {},
    () => {},
  );
  return done as Promise<Awaited<ReturnType<Jobs[Name]>>>;
}
