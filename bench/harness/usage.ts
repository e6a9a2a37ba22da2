import { cpuSeconds, peakResidentMb, proportionalMb } from "./process-table.js";
import { type Command, type ProcessOptions, type Started, start } from "./processes.js";
import type { Memory, Sample } from "./scenario.js";
import { stopwatch, withinTimeLimit } from "./wait.js";

const RESIDENT_EVERY_MS = 20;
const TOTAL_EVERY_MS = 250;
/** Adding up all processes' pages is slow, so it is spaced out to take 1% of a core at most. */
const TOTAL_REST_FACTOR = 100;

export interface Timed extends Memory {
  readonly seconds: number;
}

export async function withMemory<Result>(
  main: Started,
  others: readonly Started[],
  work: Promise<Result>,
): Promise<[Result, Memory]> {
  const sessions = [main, ...others].map(({ pid }) => pid);
  let mainMb = 0;
  const totals: number[] = [];
  let totalDue = performance.now() + TOTAL_EVERY_MS;
  const timer = setInterval(() => {
    mainMb = Math.max(mainMb, peakResidentMb(main.pid));
    const now = performance.now();
    if (now < totalDue) return;
    const before = process.cpuUsage();
    totals.push(proportionalMb(sessions));
    const { user, system } = process.cpuUsage(before);
    totalDue = now + Math.max(TOTAL_EVERY_MS, ((user + system) / 1000) * TOTAL_REST_FACTOR);
  }, RESIDENT_EVERY_MS);
  const result = await work.finally(() => clearInterval(timer));
  // The first reading alone shows only the start.
  return [
    result,
    { mainMb: mainMb || undefined, totalMb: totals.length > 1 ? Math.max(...totals) : undefined },
  ];
}

/** Times a whole command, from before its process exists until it has gone. */
export async function timeCommand(
  command: Command,
  options: ProcessOptions,
  servers: readonly Started[] = [],
): Promise<Timed & { output(): string }> {
  const started = await start(command, options);
  const [seconds, memory] = await withMemory(started, servers, withinTimeLimit(started.ended));
  return { seconds, ...memory, output: started.output };
}

/** The percentage of one core that servers use until `wait` is over, and their memory by then. */
export async function idleCost(
  main: Started,
  others: readonly Started[],
  wait: Promise<unknown>,
): Promise<Sample> {
  const sessions = [main, ...others].map(({ pid }) => pid);
  const [before, elapsed] = [cpuSeconds(sessions), stopwatch()];
  await wait;
  const value = (100 * (cpuSeconds(sessions) - before)) / elapsed();
  return { value, mainMb: peakResidentMb(main.pid), totalMb: proportionalMb(sessions) };
}

/** Turns a time, and how many things were done in it, into a scenario's unit. */
export type Figure = (seconds: number, done: number) => number;
export const perSecond: Figure = (seconds, done) => done / seconds;
export const millisecondsEach: Figure = (seconds, done) => (seconds * 1e3) / done;
export const microsecondsEach: Figure = (seconds, done) => (seconds * 1e6) / done;
export const wholeSeconds: Figure = (seconds) => seconds;

export function sampleOf({ seconds, mainMb, totalMb }: Timed, figure: Figure, done: number): Sample {
  return { value: figure(seconds, done), mainMb, totalMb };
}
