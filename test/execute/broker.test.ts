import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { brokerAddress } from "../../src/execute/broker/address.js";
import { Search } from "../../src/execute/broker/search.js";
import { Session } from "../../src/execute/broker/session.js";
import { Slots } from "../../src/execute/broker/slots.js";

test.each([
  ["redis://cache", { host: "cache", port: 6379, db: 0, isTls: false, password: undefined }],
  [" REDISS://me:p%2Fw@[::1]:7000/3\n", { host: "::1", port: 7000, db: 3, isTls: true, password: "p/w" }],
  ["valkey://:p@ss@cache/", { host: "cache", password: "p@ss", shown: "valkey://cache/" }],
])("%j is a broker's address", (text, address) => {
  expect(brokerAddress(text)).toMatchObject(address);
});

test.each([
  "cache:6379",
  "amqp://:hunter2@cache",
  "redis://:hunter2/x@cache",
  "redis://me:12#hunter2@cache",
  "redis://:hunter2%@cache",
  "redis://cache?password=hunter2",
])("%s is refused, and not repeated", (text) => {
  expect(() => brokerAddress(text)).toThrow(/^broker (?!.*hunter2)/);
});

test("messages arrive once and in order, whatever the broker drops, repeats or delays", () => {
  const step = fc.tuple(fc.constantFrom("post", "deliver", "repeat", "drop", "beat"), fc.nat());
  fc.assert(
    fc.property(fc.array(step, { size: "large" }), (steps) => {
      const [inBroker, posted, received] = [[], [], []];
      const sender = new Session({ send: (_, __, letter) => inBroker.push(letter) }, "b", "s", () => {});
      const receiver = new Session({}, "a", "s", (message) => received.push(message));
      for (const [what, n] of steps) {
        const index = n % Math.max(inBroker.length, 1);
        if (what === "post") {
          sender.postLater(posted.push(posted.length + 1));
          sender.flush();
        }
        if (what === "beat") sender.heard(receiver.read);
        if ((what === "deliver" || what === "repeat") && inBroker[index]) receiver.receive(inBroker[index]);
        if (what === "deliver" || what === "drop") inBroker.splice(index, 1);
      }
      for (let beats = 0; beats < 5; beats++) {
        sender.heard(receiver.read);
        for (const letter of inBroker.splice(0)) receiver.receive(letter);
      }
      expect(received).toEqual(posted);
    }),
    { seed: 1 },
  );
});

test.each([
  ["every worker vouches", { a: ["a", "b"], b: ["a", "b"] }, undefined, "unstarted"],
  ["one has yet to answer", { a: ["a", "b"] }, undefined, undefined],
  ["one cannot vouch", { a: ["a", "b"], b: null }, undefined, "lost"],
  ["one has gone", { a: ["a", "b"] }, ["a"], "lost"],
  ["one that lives has yet to answer", { a: ["a", "b"] }, ["a", "b"], undefined],
  ["none knew the engine, and more may come", { c: null }, undefined, undefined],
  ["there are no workers", {}, [], "lost"],
])("an attempt that no worker holds, when %s", (_, answers, suspects, verdict) => {
  const search = new Search("engine", [{ token: 1 }]);
  for (const [worker, others] of Object.entries(answers)) search.answered(worker, others);
  expect(search.verdict(suspects)).toBe(verdict);
});

/** Two slots, both taken, after a stream of quick attempts. */
function slotsInAStream() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const slots = new Slots(2);
  expect(slots.wanted).toBe(2);
  for (let count = 0; count < 100; count++) slots.take("quick") && slots.giveBack(1);
  expect([slots.take("a"), slots.take("b"), slots.wanted]).toEqual([true, true, 6]);
  return slots;
}

test("attempts that are sent ahead get freed slots in order, and a slow one ends the stream", async () => {
  const slots = slotsInAStream();
  const turns = ["c", "cancelled", "d"].map((holder) => slots.take(holder));
  slots.turnAway("cancelled");
  slots.giveBack(1);
  expect([await turns[0], await turns[1], slots.taken, slots.waiting]).toEqual([true, false, 2, 1]);
  slots.giveBack(50);
  expect([await turns[2], slots.taken, slots.wanted]).toEqual([true, 2, 0]);
});

test.each([
  ["behind a slow one", () => vi.advanceTimersByTime(100), 2],
  [
    "through a freeze",
    (slots) => {
      vi.spyOn(performance, "now").mockReturnValueOnce(performance.now() + 20_000);
      slots.giveBack(1);
    },
    1,
  ],
])("an attempt that has waited %s goes back", async (_, wait, taken) => {
  const slots = slotsInAStream();
  const turn = slots.take("c");
  wait(slots);
  expect([await turn, slots.taken, slots.wanted]).toEqual([false, taken, 2 - taken]);
});
