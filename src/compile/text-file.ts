import { readFileSync, realpathSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type Limits, pastLimit } from "../model/limits.js";
import { messageOf, UserError } from "../model/user-error.js";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  ENOTDIR: "it does not exist",
  EACCES: "permission is denied",
  ELOOP: "its links form a loop",
};

let draft: { readonly file: string; readonly bytes: Buffer } | undefined;

/** While `work` lasts, this thread reads `bytes` for the file at this real path, so an edit can be tried first. */
export async function withDraft<Result>(
  file: string,
  bytes: Buffer,
  work: () => Promise<Result>,
): Promise<Result> {
  draft = { file, bytes };
  try {
    return await work();
  } finally {
    draft = undefined;
  }
}

/** A config file's text, in UTF-8 or in what its byte order mark says. Throws a `UserError` with the cause. */
export function readTextFile(file: string, limits: Limits): string {
  return decodeText(readBytes(file, limits));
}

export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** A config file's bytes. Throws a `UserError` with the cause. */
export function readBytes(file: string, limits: Limits): Buffer {
  try {
    const stats = statSync(file);
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) throw new UserError("it is not a file");
    const drafted = draft && realpathSync(file) === draft.file ? draft.bytes : undefined;
    const size = drafted?.length ?? stats.size;
    if (size > limits.config_file_bytes) {
      const finding = `it has ${size.toLocaleString("en-US")} bytes`;
      throw new UserError(pastLimit(finding, "config_file_bytes", limits));
    }
    return drafted ?? readFileSync(file);
  } catch (error) {
    throw new UserError(CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error));
  }
}
