import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { statsOf } from "./fingerprints.js";

export interface WatchedFolder {
  /** Tells it from another that takes its place. */
  readonly inode: number;
  readonly names: Set<string>;
  /** A new file of DAGs, or a new folder, would be found here. */
  isWalked: boolean;
  /** Any name that comes or goes matters. */
  isListed?: true;
}

/** Names that the walk of the DAG folder takes notice of. */
export const WALKED_NAME = /\.(ya?ml|py|dag\.m?[jt]s)$|^\.airflowignore$|^pyvenv\.cfg$/i;
const MOST_LINKS = 40;

/**
 * The folders to watch, by real path. A file is watched through its folder, so that a save by rename is seen,
 * and so is every link and folder on the way to it, since any of them may be swapped.
 */
export class WatchList {
  readonly folders = new Map<string, WatchedFolder>();
  private readonly realPaths = new Map<string, string | undefined>([[sep, sep]]);

  addWalked(folder: string): void {
    const real = this.follow(folder);
    if (real !== undefined) this.entryOf(real).isWalked = true;
  }

  addListed(folder: string): void {
    const real = this.follow(folder);
    if (real !== undefined) this.entryOf(real).isListed = true;
  }

  addFile(file: string, isLink: boolean): void {
    if (isLink) return void this.follow(file);
    const folder = this.follow(dirname(file));
    if (folder === undefined) return;
    const { names, isWalked } = this.entryOf(folder);
    if (!isWalked || !WALKED_NAME.test(basename(file))) names.add(basename(file));
  }

  /** The real path. Undefined when a part is missing, which is then watched for. */
  private follow(path: string, links = 0): string | undefined {
    if (this.realPaths.has(path) || links > MOST_LINKS) return this.realPaths.get(path);
    const parent = this.follow(dirname(path), links);
    const real = parent === undefined ? undefined : this.step(parent, basename(path), links);
    this.realPaths.set(path, real);
    return real;
  }

  private step(parent: string, name: string, links: number): string | undefined {
    const path = join(parent, name);
    if (name === "." || name === "..") return path;
    const stats = statsOf(path, lstatSync);
    if (!isFixture(parent, stats)) this.entryOf(parent).names.add(name);
    if (!stats?.isSymbolicLink()) return stats && path;
    try {
      const target = readlinkSync(path);
      // Not joined, which would take `link/..` for `.`.
      return this.follow(isAbsolute(target) ? target : `${parent}${sep}${target}`, links + 1);
    } catch {
      return undefined;
    }
  }

  private entryOf(folder: string): WatchedFolder {
    const entry = this.folders.get(folder) ?? {
      inode: statsOf(folder, lstatSync)?.ino ?? 0,
      names: new Set(),
      isWalked: false,
    };
    this.folders.set(folder, entry);
    return entry;
  }
}

/** Folders such as / and /tmp are busy, and a folder that is moved out of them says so itself. */
function isFixture(parent: string, stats: Stats | undefined): boolean {
  return dirname(parent) === sep && stats?.isDirectory() === true;
}
