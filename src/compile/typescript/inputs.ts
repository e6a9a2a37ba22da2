/** What an evaluation read, and whether it would still read the same. */
import { createHash } from "node:crypto";
import fs from "node:fs";
import { stampOf } from "../../runtime/stamps.js";
import type { Env } from "../../template/index.js";

const PATH_KINDS = ["content", "presence", "status", "listing", "tree"] as const;
export type PathKind = (typeof PATH_KINDS)[number];
/** `name` is a path or a variable's name. The `environment` as a whole and the `cwd` have none. */
export type InputKind = PathKind | "variable" | "environment" | "cwd";
export type Input = readonly [kind: InputKind, name: string, fingerprint: string];

/** A larger file is known by its size and times. */
const LARGEST_HASHED_BYTES = 4 * 1024 * 1024;
// Taken now, since the child later puts watchers in their place.
const { readdirSync, readFileSync, statSync } = fs;

export function digest(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 22);
}

/** Take it before the thing is read. It never holds a variable's value, which may be a secret. */
export function inputOf(kind: InputKind, name: string, env: Env): Input {
  try {
    return [kind, name, fingerprintOf(kind, name, env)];
  } catch (error) {
    return [kind, name, (error as NodeJS.ErrnoException).code ?? "unreadable"];
  }
}

export function isUnchanged([kind, name, fingerprint]: Input, env: Env): boolean {
  return fingerprint !== "unsettled" && inputOf(kind, name, env)[2] === fingerprint;
}

export function pathsAmong(inputs: readonly Input[]): string[] {
  return inputs.flatMap(([kind, name]) => (PATH_KINDS.some((known) => known === kind) ? name : []));
}

function fingerprintOf(kind: InputKind, name: string, env: Env): string {
  switch (kind) {
    case "content": {
      const stats = statSync(name);
      return stats.isFile() && stats.size <= LARGEST_HASHED_BYTES
        ? digest(readFileSync(name))
        : stampOf(name);
    }
    case "presence":
      return statSync(name).isDirectory() ? "folder" : "file";
    case "status":
      return stampOf(name);
    case "listing":
    case "tree":
      return digest(
        readdirSync(name, { recursive: kind === "tree" })
          .sort()
          .join("\0"),
      );
    case "variable":
      return digest(JSON.stringify([Object.hasOwn(env, name) ? env[name] : null]));
    case "environment":
      return digest(
        JSON.stringify(
          Object.entries(env)
            .filter(([, value]) => value !== undefined)
            .sort(),
        ),
      );
    case "cwd":
      return process.cwd();
  }
}
