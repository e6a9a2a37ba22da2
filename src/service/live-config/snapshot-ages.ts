import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { snapshotFolder } from "../../compile/rows/snapshots.js";
import type { Store } from "../../store/store.js";

/**
 * Each server keeps the rows that functions gave in its own state folder. Leaders note in the store how new theirs
 * are, so that one which leads again does not deploy the rows that it had last time.
 */
export class SnapshotAges {
  private newest: Readonly<Record<string, number>> = {};

  constructor(
    private readonly store: Store,
    private readonly home: string,
  ) {}

  /** Their functions are then called again, and what is deployed stays until they answer. */
  async dropOutdated(): Promise<void> {
    if (!this.store.isShared) return;
    this.newest = (await this.store.notes.get("rowsFetchedAt")) ?? {};
    for (const [name, fetchedAt] of Object.entries(this.newest)) {
      const file = join(snapshotFolder(this.home), name);
      if (savedAt(file) < fetchedAt) rmSync(file, { force: true });
    }
  }

  /** Call it before their rows are deployed. */
  async note(snapshots: readonly string[]): Promise<void> {
    if (!this.store.isShared) return;
    const newer = snapshots
      .map((file) => [basename(file), savedAt(file)] as const)
      .filter(([name, time]) => time > (this.newest[name] ?? 0));
    if (newer.length === 0) return;
    const newest = { ...this.newest, ...Object.fromEntries(newer) };
    await this.store.notes.set("rowsFetchedAt", newest);
    this.newest = newest;
  }
}

function savedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
