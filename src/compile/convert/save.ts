import { chmodSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { UserError } from "../../model/user-error.js";
import { decodeText } from "../text-file.js";
import type { Conversion } from "./index.js";
import { applyEdits } from "./text.js";

/** Replaces the file at a stroke. It keeps its encoding and its mode, and a link to it stays a link. */
export function saveConversion({ file, text, edits }: Conversion): void {
  const target = realpathSync(file);
  const bytes = readFileSync(target);
  if (decodeText(bytes) !== text) throw new UserError(`${file} has changed meanwhile, and was left as it is`);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, encodedLike(bytes, applyEdits(text, edits)), { mode: 0o600, flush: true });
    chmodSync(draft, statSync(target).mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

function encodedLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
