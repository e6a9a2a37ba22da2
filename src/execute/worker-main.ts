// The worker process of a `LocalExecutor`.
import { Socket } from "node:net";
import type { Ask, Attempt } from "../model/attempt.js";
import { UserError } from "../model/user-error.js";
import type { WorkerOptions } from "./executor.js";
import { HeldResults } from "./held-results.js";
import { type FromWorker, Outbox, receive, type ToWorker } from "./messages.js";
import { Worker } from "./worker.js";

type Reply = Extract<ToWorker, readonly ["answer", ...unknown[]]>[2];

const options: WorkerOptions = JSON.parse(process.argv[2] ?? "");
const db = process.env.DAGFLEET_WORKER_DB;
delete process.env.DAGFLEET_WORKER_DB;
const files = db ? (await import("../store/postgres/files.js")).postgresFiles(db, options.home) : undefined;
const worker = new Worker(options, files);
const engine = new Socket({ fd: 3 });
const outbox = new Outbox<FromWorker>(engine, setImmediate);
const results = new HeldResults<FromWorker>(
  () => worker.queued,
  (message) => outbox.post(message),
);
const awaited = new Map<number, (reply: Reply) => void>();
let questions = 0;

async function carryOut(attempt: Attempt): Promise<void> {
  const { token } = attempt;
  const ask: Ask = async (kind, query) => {
    const reply = await new Promise<Reply>((resolve) => {
      awaited.set(++questions, resolve);
      outbox.post(["ask", token, questions, kind, query]);
    });
    if ("error" in reply) throw new UserError(reply.error);
    return reply.value as never;
  };
  const outcome = await worker.carryOut(attempt, { ask, started: () => outbox.post(["started", token]) });
  results.add(["finished", token, outcome]);
}

async function stop(): Promise<void> {
  await worker.stop();
  results.release();
  outbox.flush();
  engine.end(() => process.exit());
}

receive<ToWorker>(engine, (message) => {
  switch (message[0]) {
    case "start":
      for (const attempt of message[1]) void carryOut(attempt);
      return;
    case "answer":
      awaited.get(message[1])?.(message[2]);
      return void awaited.delete(message[1]);
    case "open":
      return worker.openRun(message[1]);
    case "close":
      return worker.closeRun(message[1]);
    case "cancel":
      return worker.cancel(message[1]);
    case "stop":
      return void stop();
  }
});

// The engine has died. Its successor will run these attempts again, so they must not go on.
engine.on("error", () => {}).on("close", () => worker.kill().finally(() => process.exit()));
process.stderr.on("error", () => {});
