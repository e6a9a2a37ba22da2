import { statSync } from "node:fs";

/** Files and how each looked when it was read. */
export type Stamps = readonly (readonly [path: string, stamp: string])[];

/** File times move in ticks, so a second write this soon after the first may leave the same times. */
const TICK_MS = 20;
const UNSETTLED = "unsettled";

/** Take it before reading the file. */
export function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return Math.abs(Date.now() - ctimeMs) < TICK_MS ? UNSETTLED : `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return "missing";
  }
}

let checkedThisTurn = new WeakSet<Stamps>();
let isResetDue = false;

/** Looks at the disk once for all the attempts that arrive together. */
export function areCurrent(stamps: Stamps): boolean {
  if (checkedThisTurn.has(stamps)) return true;
  if (!stamps.every(([path, stamp]) => stamp !== UNSETTLED && stampOf(path) === stamp)) return false;
  checkedThisTurn.add(stamps);
  if (!isResetDue) {
    isResetDue = true;
    process.nextTick(() => {
      isResetDue = false;
      checkedThisTurn = new WeakSet();
    });
  }
  return true;
}
