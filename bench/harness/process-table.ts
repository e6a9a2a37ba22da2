// What Linux says about running processes.
import { readdirSync, readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;

export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly session: number;
  readonly ended: boolean;
  /** Its own, and that of its children that have ended. */
  readonly cpuSeconds: number;
}

/** Empty for a process that has just gone, or that is not ours to read. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

function entryOf(pid: number): ProcessEntry | undefined {
  const stat = read(pid, "stat");
  if (stat === "") return undefined;
  // The name before these fields may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return {
    pid,
    parent: Number(fields[1]),
    session: Number(fields[3]),
    ended: fields[0] === "Z",
    cpuSeconds: sum(fields.slice(11, 15).map(Number)) / TICKS_PER_SECOND,
  };
}

export const isAlive = (pid: number): boolean => entryOf(pid)?.ended === false;

/** The processes in these sessions, which keep those whose parent has died, and all their descendants. */
export function familyOf(sessions: readonly number[]): ProcessEntry[] {
  const all = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && entryOf(Number(name))) || []);
  const family = new Set(all.filter(({ session }) => sessions.includes(session)));
  for (const member of family) for (const other of all) if (other.parent === member.pid) family.add(other);
  return [...family];
}

function megabytes(pid: number, file: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+) kB`, "m").exec(read(pid, file))?.[1] ?? 0) / 1024;
}

export const peakResidentMb = (pid: number): number => megabytes(pid, "status", "VmHWM");

/** Pages that forks share are counted once. */
export function proportionalMb(sessions: readonly number[]): number {
  return sum(familyOf(sessions).map(({ pid }) => megabytes(pid, "smaps_rollup", "Pss")));
}

export function cpuSeconds(sessions: readonly number[]): number {
  return sum(familyOf(sessions).map((entry) => entry.cpuSeconds));
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, n) => total + n, 0);
