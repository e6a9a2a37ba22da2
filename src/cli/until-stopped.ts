import { isatty } from "node:tty";
import { LONGEST_TIMER_MS } from "../model/time.js";
import type { Log } from "../service/log.js";

interface Stoppable {
  drain(): Promise<void>;
  stop(): Promise<void>;
}

/** Listens from the moment that it is called. SIGTERM drains first, for up to `drainSeconds`. */
export async function untilStopped(running: Stoppable, drainSeconds: number, log: Log): Promise<void> {
  const { first, urgent } = stopSignals();
  const signal = await first;
  if (signal === "SIGTERM") {
    log.info({ drain_timeout: drainSeconds }, "Waiting for the running tasks to end.");
    const timeUp = new Promise((resolve) => {
      setTimeout(resolve, Math.min(drainSeconds * 1000, LONGEST_TIMER_MS)).unref();
    });
    await Promise.race([running.drain(), urgent, timeUp]);
  }
  await running.stop();
  log.info({ signal }, "Stopped.");
}

/** `urgent` comes with the second signal. A third is left to the system, which ends the process. */
function stopSignals(): { first: Promise<NodeJS.Signals>; urgent: Promise<unknown> } {
  const signals: NodeJS.Signals[] = ["SIGINT", "SIGTERM"];
  // Node undoes `nohup`, and a server with no terminal has no reason to end with one.
  if ([0, 1, 2].some(isatty)) signals.push("SIGHUP");
  else process.on("SIGHUP", () => {});
  const next = (then?: () => void): Promise<NodeJS.Signals> =>
    new Promise((resolve) => {
      const hear = (signal: NodeJS.Signals): void => {
        then?.();
        for (const each of signals) process.off(each, hear);
        resolve(signal);
      };
      for (const each of signals) process.on(each, hear);
    });
  let first!: Promise<NodeJS.Signals>;
  const urgent = new Promise((resolve) => {
    first = next(() => resolve(next()));
  });
  return { first, urgent };
}
