import { setImmediate } from "node:timers/promises";

const SLICE_MS = 8;

/**
 * For long work on the engine's thread, where even a query holds the thread. Await the result between
 * steps: it lets everything else have a turn once the work has had its slice.
 */
export function pacer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
