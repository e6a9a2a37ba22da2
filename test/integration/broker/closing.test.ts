import { Worker } from "bullmq";
import { afterAll, expect, test } from "vitest";
import { brokerAddress } from "../../../src/execute/broker/address.js";
import { connect, endingAt } from "../../../src/execute/broker/redis.js";
import { waitFor } from "../../support/cluster.js";
import { startRedis } from "../../support/services.js";

const redis = await startRedis();
afterAll(() => redis.stop());

test.each([
  ["up", (work) => work()],
  ["away", (work) => redis.restart(work)],
])("a connection that BullMQ reopens after its close ends again, with the broker %s", async (_, during) => {
  const ending = new AbortController();
  const connection = endingAt(ending.signal, connect(brokerAddress(redis.url)));
  const duplicate = connection.duplicate;
  const copies = [];
  connection.duplicate = (options) => copies[copies.push(duplicate(options)) - 1];
  const inbox = new Worker("inbox", async () => {}, { connection });
  await inbox.waitUntilReady();
  await inbox.close(true);
  ending.abort();
  const [blocking] = copies;
  await waitFor(() => expect([connection.status, blocking.stream.destroyed]).toEqual(["end", true]));
  await during(async () => {
    await expect(blocking.connect()).rejects.toThrow();
    await waitFor(() => expect([blocking.stream.destroyed, blocking.reconnectTimeout]).toEqual([true, null]));
  });
});
