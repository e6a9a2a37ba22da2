import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { atScopeEnd } from "./scope.js";

const TIME_LIMIT_MINUTES = 20;

export function withinTimeLimit<Result>(work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`gave up after ${TIME_LIMIT_MINUTES} minutes`));
    const timer = setTimeout(giveUp, TIME_LIMIT_MINUTES * 60_000).unref();
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Asks until the answer is yes, or the current scope ends. */
export async function until(isSo: () => boolean | Promise<boolean>, everyMs = 100): Promise<void> {
  const scope = new AbortController();
  atScopeEnd(() => scope.abort());
  while (!(await isSo())) await sleep(everyMs, undefined, { signal: scope.signal });
}

export function untilAnswering(url: string): Promise<void> {
  return until(async () => (await fetch(url).catch(() => undefined))?.ok === true);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Gives a function that tells the seconds since this call. */
export function stopwatch(): () => number {
  const began = performance.now();
  return () => (performance.now() - began) / 1000;
}
