import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type Limits, pastLimit } from "../model/limits.js";
import { messageOf, UserError } from "../model/user-error.js";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  ENOTDIR: "it does not exist",
  EACCES: "permission is denied",
  ELOOP: "its links form a loop",
};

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
    if (stats.size > limits.config_file_bytes) {
      const finding = `it has ${stats.size.toLocaleString("en-US")} bytes`;
      throw new UserError(pastLimit(finding, "config_file_bytes", limits));
    }
    return readFileSync(file);
  } catch (error) {
    throw new UserError(CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error));
  }
}
