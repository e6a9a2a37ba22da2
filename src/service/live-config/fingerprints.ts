import { createHash } from "node:crypto";
import { lstatSync, readdirSync, type Stats, statSync } from "node:fs";
import { readBytes } from "../../compile/text-file.js";
import type { Limits } from "../../model/limits.js";
import { messageOf } from "../../model/user-error.js";

/** A file at one moment. */
export interface Fingerprint {
  /** Moves with any write, even of the same bytes. */
  readonly stamp: string;
  /** Of its content, or else why it cannot be read. */
  readonly digest: string;
  /** The same for every path that leads to the file. Absent when there is none. */
  readonly identity?: string;
  readonly size: number;
  readonly ending: string;
  readonly changedAt: number;
  readonly isLink: boolean;
  /** A `*.dag.ts` file may list one. Its content is its names. */
  readonly isFolder?: boolean;
}

const ENDING_BYTES = 64;
const MISSING: Fingerprint = { stamp: "", digest: "", size: 0, ending: "", changedAt: 0, isLink: false };

export function digestOf(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 20);
}

/** One look at the files. Each is asked after once, and read only if its stamp has moved since the last look. */
export class Fingerprints {
  readonly taken = new Map<string, Fingerprint>();

  constructor(
    private readonly limits: Limits,
    private readonly last: ReadonlyMap<string, Fingerprint> = new Map(),
  ) {}

  of(file: string): Fingerprint {
    const print = this.taken.get(file) ?? this.take(file);
    this.taken.set(file, print);
    return print;
  }

  private take(file: string): Fingerprint {
    const own = statsOf(file, lstatSync);
    const isLink = own?.isSymbolicLink() ?? false;
    const stats = isLink ? statsOf(file, statSync) : own;
    if (!stats) return isLink ? { ...MISSING, isLink } : MISSING;
    const identity = `${stats.dev}:${stats.ino}`;
    if (stats.isDirectory()) {
      const digest = listingOf(file);
      return { ...MISSING, stamp: digest, digest, identity, isLink, isFolder: true };
    }
    const stamp = [identity, stats.size, stats.mtimeMs, stats.ctimeMs, isLink].join();
    const last = this.last.get(file);
    if (last?.stamp === stamp) return last;
    return { stamp, identity, isLink, size: stats.size, changedAt: stats.ctimeMs, ...this.contentOf(file) };
  }

  private contentOf(file: string): Pick<Fingerprint, "digest" | "ending"> {
    try {
      const bytes = readBytes(file, this.limits);
      return { digest: digestOf(bytes), ending: bytes.subarray(-ENDING_BYTES).toString("latin1") };
    } catch (error) {
      return { digest: messageOf(error), ending: "" };
    }
  }
}

function listingOf(folder: string): string {
  try {
    return digestOf(readdirSync(folder).sort().join("/"));
  } catch (error) {
    return messageOf(error);
  }
}

export function statsOf(path: string, stat: typeof statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
