import { type FSWatcher, lstatSync, watch } from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "../../model/user-error.js";
import { statsOf } from "./fingerprints.js";
import { WALKED_NAME, type WatchedFolder } from "./watch-list.js";

/** These show in the compile itself, or concern a folder on the way that is not ours to list. */
const HARMLESS = new Set(["ENOENT", "ENOTDIR", "EACCES", "EPERM"]);

/** Says when something may have changed. What has is found by comparing the files, so a lost event costs little. */
export class Watcher {
  /** Why a folder cannot be watched. */
  fault: { readonly folder: string; readonly cause: string } | undefined;
  private wanted: ReadonlyMap<string, WatchedFolder> = new Map();
  private readonly watches = new Map<string, { readonly inode: number; readonly watch: FSWatcher }>();

  constructor(private readonly wake: () => void) {}

  /** True when anything is newly watched, and so may have changed unseen just before. */
  follow(wanted: ReadonlyMap<string, WatchedFolder>): boolean {
    const before = this.wanted;
    this.wanted = wanted;
    this.fault = undefined;
    for (const [folder, { inode }] of this.watches)
      if (wanted.get(folder)?.inode !== inode) this.close(folder);
    let isWider = false;
    for (const [folder, { inode, names, isWalked }] of wanted) {
      const old = before.get(folder);
      if (!this.watches.has(folder)) isWider = this.open(folder, inode) || isWider;
      else isWider ||= isWalked !== old?.isWalked || [...names].some((name) => !old.names.has(name));
    }
    return isWider;
  }

  stop(): void {
    this.follow(new Map());
  }

  private open(folder: string, inode: number): boolean {
    try {
      const started = watch(folder, (kind, name) => this.hear(folder, kind, name));
      this.watches.set(folder, {
        inode,
        watch: started.on("error", () => this.hear(folder, "rename", null)),
      });
      return true;
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      const cause =
        code === "ENOSPC" ? "the system has no watches left (fs.inotify.max_user_watches)" : messageOf(error);
      if (!HARMLESS.has(code)) this.fault ??= { folder, cause };
      return code === "ENOENT";
    }
  }

  private close(folder: string): void {
    this.watches.get(folder)?.watch.close();
    this.watches.delete(folder);
  }

  private hear(folder: string, kind: string, name: string | null): void {
    // A folder reports its own end under its own name, and the next at that path may get the same inode.
    if (name === null || (kind === "rename" && name === basename(folder))) this.close(folder);
    else if (!this.matters(folder, kind, name)) return;
    this.wake();
  }

  private matters(folder: string, kind: string, name: string): boolean {
    const { names, isWalked, isListed } = this.wanted.get(folder) ?? {};
    if (names?.has(name) || (isListed && kind === "rename")) return true;
    if (!isWalked) return false;
    return (
      WALKED_NAME.test(name) ||
      (kind === "rename" && statsOf(join(folder, name), lstatSync)?.isFile() === false)
    );
  }
}
