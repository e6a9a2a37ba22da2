import { systemClock } from "../../engine/clock.js";
import { BrokerWorker } from "../../execute/broker/broker-worker.js";
import { checkBroker } from "../../execute/broker/redis.js";
import { Worker } from "../../execute/worker.js";
import { UserError } from "../../model/user-error.js";
import { brokerOf, checkKey } from "../../project/broker.js";
import { BucketFollower } from "../../project/bucket-follower.js";
import { wholeNumber } from "../../project/config-file.js";
import { requireDags } from "../../project/load-project.js";
import { withStore } from "../../project/open-store.js";
import { serverSettings } from "../../project/server-settings.js";
import { serverLog } from "../../server/log.js";
import { postgresFiles } from "../../store/postgres/files.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { untilStopped } from "../until-stopped.js";

interface Options {
  readonly queue?: readonly string[];
  readonly concurrency?: string;
}

export default async function worker({ settings, options }: Invocation<Options>): Promise<ExitStatus> {
  const { broker: address, db, home, env } = settings;
  if (!address) throw new UserError("a worker needs --broker redis://host:6379, or DAGFLEET_BROKER");
  const queues = queuesIn(options.queue?.join(",") ?? (env.DAGFLEET_QUEUE || "default"));
  const concurrency = options.concurrency ?? (env.DAGFLEET_CONCURRENCY || undefined);
  const slots = concurrency === undefined ? settings.parallelism : wholeNumber(concurrency, "concurrency");
  const { drainSeconds } = serverSettings(
    settings.server,
    {},
    { DAGFLEET_DRAIN_TIMEOUT: env.DAGFLEET_DRAIN_TIMEOUT },
  );
  // Workers often share a server's environment, and tasks must not inherit its secrets.
  delete process.env.DAGFLEET_TOKEN;
  delete process.env.DAGFLEET_WEBHOOK;
  if (!settings.bucket) await requireDags(settings);
  await checkBroker(address);
  const log = serverLog(process.stderr);
  return withStore(settings, async (store) => {
    await checkKey(store);
    const bucket = await BucketFollower.start(settings, systemClock, (fault) => log.error({}, fault));
    const awaitCode = bucket?.awaitCode.bind(bucket);
    const stopping = new AbortController();
    const files = db === undefined ? store.files : postgresFiles(db, home, stopping.signal);
    try {
      const running = await BrokerWorker.start(new Worker({ ...settings, awaitCode }, files), {
        broker: brokerOf(address, store, (message) => log.warn({}, message)),
        queues,
        slots,
        isAlive: (engineId) => store.isHeld(engineId),
      });
      const stop = (): Promise<void> => {
        stopping.abort();
        return running.stop();
      };
      const stopped = untilStopped({ drain: () => running.drain(), stop }, drainSeconds, log);
      log.info({ id: running.id, broker: address.shown, queues, slots }, "Started.");
      if (options.json) process.stdout.write(`${JSON.stringify({ id: running.id, queues, slots })}\n`);
      await stopped;
      return EXIT.fine;
    } finally {
      await bucket?.stop();
    }
  });
}

function queuesIn(text: string): string[] {
  const names = text.split(",").map((name) => name.trim());
  const queues = [...new Set(names.filter(Boolean))];
  if (queues.length === 0) throw new UserError("--queue needs at least one name, such as default");
  return queues;
}
