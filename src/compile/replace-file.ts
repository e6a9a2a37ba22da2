import { randomUUID } from "node:crypto";
import {
  chmodSync,
  chownSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/**
 * Replaces a file at a stroke. It keeps its mode and owner, and a link to it stays a link. False, with nothing
 * written, when it no longer holds `expected`.
 */
export function replaceFile(file: string, expected: Uint8Array, bytes: Uint8Array): boolean {
  const target = realpathSync(file);
  const draft = join(dirname(target), `.dagfleet-${randomUUID()}.tmp`);
  try {
    const { mode, uid, gid } = statSync(target);
    writeFileSync(draft, bytes, { mode: 0o600, flag: "wx", flush: true });
    // Only root may give a file away, but a member of its group can keep that much.
    if (!giveTo(draft, uid, gid)) giveTo(draft, -1, gid);
    chmodSync(draft, mode);
    // Compared last, which leaves another writer the least room.
    if (!readFileSync(target).equals(expected)) return false;
    renameSync(draft, target);
    return true;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Text in the encoding of `original`, with its byte order mark. */
export function encodedLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

function giveTo(file: string, user: number, group: number): boolean {
  try {
    chownSync(file, user, group);
    return true;
  } catch {
    return false;
  }
}
