import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import { messageOf, UserError } from "../../model/user-error.js";
import type { BrokerAddress } from "./address.js";

export const RECONNECT_MS = 250;
const CHECK_MS = 10_000;

/** By default it reconnects for ever, and keeps commands until it has. */
export function connect(address: BrokerAddress, options: Omit<RedisOptions, "replyMapping"> = {}): Redis {
  const { host, port, db, username, password, isTls } = address;
  return new Redis({
    ...{ host, port, db, username, password },
    tls: isTls ? { servername: isIP(host) ? undefined : host } : undefined,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
    // After a failover, the name leads to the new primary.
    reconnectOnError: ({ message }) => message.startsWith("READONLY"),
    disconnectTimeout: 0,
    ...options,
  });
}

/**
 * Ends the connection for good at `signal`, with the copy that BullMQ makes for its blocking reads. After a freeze
 * BullMQ reopens that copy, even if it has been closed meanwhile, and the process could then never exit.
 */
export function endingAt(signal: AbortSignal, redis: Redis): Redis {
  const duplicate = redis.duplicate.bind(redis);
  redis.duplicate = (options) =>
    endingAt(
      signal,
      duplicate(options).on("error", () => {}),
    );
  signal.addEventListener("abort", () => redis.disconnect());
  for (const event of ["connect", "reconnecting"])
    redis.on(event, () => signal.aborted && redis.disconnect());
  return redis;
}

/** Throws unless the broker answers, and takes the password. */
export async function checkBroker(address: BrokerAddress): Promise<void> {
  const redis = connect(address, { retryStrategy: null, connectTimeout: CHECK_MS, commandTimeout: CHECK_MS });
  try {
    await new Promise((resolve, reject) => redis.on("error", reject).ping().then(resolve, reject));
  } catch (error) {
    throw new UserError(brokerFault(address, error));
  } finally {
    redis.disconnect();
  }
}

/** A server may repeat the command that it refuses, password and all. */
export function brokerFault({ shown, password }: BrokerAddress, error: unknown): string {
  const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
  if (/^(WRONGPASS|NOAUTH)/.test(cause ?? "")) return `the broker at ${shown} wants another user or password`;
  return `cannot use the broker at ${shown} (${password ? cause?.replaceAll(password, "***") : cause})`;
}
