import { expect, onTestFinished, test, vi } from "vitest";
import { HeldResults } from "../../src/execute/held-results.js";

function holding(queued) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const sent = [];
  return { sent, results: new HeldResults(queued, (result) => sent.push(result)) };
}

test("a result goes at once when nothing is queued", () => {
  const { sent, results } = holding(() => 0);
  results.add("a");
  expect(sent).toEqual(["a"]);
});

test("results go together once they are as many as the queue", () => {
  let queued = 4;
  const { sent, results } = holding(() => --queued);
  results.add("a");
  expect(sent).toEqual([]);
  results.add("b");
  expect(sent).toEqual(["a", "b"]);
});

test("a result does not wait for a slow task", () => {
  const { sent, results } = holding(() => 100);
  results.add("a");
  vi.advanceTimersByTime(10);
  expect(sent).toEqual(["a"]);
});
