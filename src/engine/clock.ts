export interface Clock {
  now(): number;
  /** Calls `ring` at about `time`, or before it. Returns a way to cancel. */
  setAlarm(time: number, ring: () => void): () => void;
}

/** Timers count elapsed time, so a long one is split up in case the wall clock is set meanwhile. */
const LONGEST_SLEEP_MS = 30_000;

export const systemClock: Clock = {
  now: Date.now,
  setAlarm(time, ring) {
    const timer = setTimeout(ring, Math.max(0, Math.min(time - Date.now(), LONGEST_SLEEP_MS)));
    return () => clearTimeout(timer);
  },
};

/** Resolves when the time has come, or at once when `signal` aborts. */
export async function sleepUntil(clock: Clock, time: number, signal: AbortSignal): Promise<void> {
  while (clock.now() < time && !signal.aborted) {
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        cancel();
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const cancel = clock.setAlarm(time, wake);
      signal.addEventListener("abort", wake);
    });
  }
}
