import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exit } from "../protocol.js";

/** How long a task has between SIGTERM and SIGKILL. */
export const GRACE_MS = 2000;
/** A killed process can stay in a disk or network wait for any time, but runs no more code. */
const DEATH_WAIT_MS = 5000;

interface LiveProcess {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly session?: number;
}

/** Says whether the group still had a member. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** These groups, and those that their members' descendants have started, as `timeout` and `setsid` do. */
export function withOffshoots(groups: Iterable<number>): Set<number> {
  const found = new Set(groups);
  const all = liveProcesses();
  const family = new Set<number>();
  for (let known = -1; known !== family.size; ) {
    known = family.size;
    for (const { pid, parent, group, session } of all) {
      if (!found.has(group) && !family.has(parent) && !found.has(session ?? group)) continue;
      family.add(pid);
      if (pid === group) found.add(group);
    }
  }
  return found;
}

/** Sends the signals before it returns, and resolves when the processes are dead. */
export async function killGroups(groups: ReadonlySet<number>): Promise<void> {
  const hit = new Set([...groups].filter((group) => signalGroup(group, "SIGKILL")));
  const deadline = performance.now() + DEATH_WAIT_MS;
  for (let pause = 1; hit.size > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 100)) {
    await sleep(pause);
    // A zombie still answers a signal, and in a container nothing may ever reap it.
    if (![...hit].some((group) => signalGroup(group, 0))) return;
    if (!liveProcesses().some(({ group }) => hit.has(group))) return;
  }
}

export function exitOf(code: number | null, signal: string | null): Exit {
  return signal === null ? { code: code ?? 0 } : { signal };
}

function liveProcesses(): LiveProcess[] {
  const rows = process.platform === "linux" ? rowsFromProc() : rowsFromPs();
  return rows.flatMap(([pid, state, parent, group, session]) =>
    state === undefined || state.startsWith("Z")
      ? []
      : {
          pid: Number(pid),
          parent: Number(parent),
          group: Number(group),
          session: session === undefined ? undefined : Number(session),
        },
  );
}

function rowsFromProc(): string[][] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
      return [pid, ...stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4)];
    } catch {
      return [pid];
    }
  });
}

function rowsFromPs(): string[][] {
  const table = execFileSync("/bin/ps", ["-A", "-o", "pid=,state=,ppid=,pgid="], { encoding: "utf8" });
  return table.split("\n").map((row) => row.trim().split(/\s+/));
}
