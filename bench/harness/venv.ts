import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { noteVersion, python } from "./machine.js";
import { inRepo } from "./paths.js";
import { run } from "./processes.js";

/**
 * The interpreter of a virtual environment that holds `bench/peers/NAME.txt`, installed on first use.
 * `reported` names the packages whose versions go into the report.
 */
export async function peerPython(name: string, reported: readonly string[]): Promise<string> {
  const requirements = inRepo(`bench/peers/${name}.txt`);
  const pins = readFileSync(requirements, "utf8");
  const digest = createHash("sha256").update(pins).update(python()).digest("hex").slice(0, 12);
  const cache = process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache");
  const folder = path.join(cache, "dagfleet-bench", `${name}-${digest}`);
  const interpreter = path.join(folder, "bin", "python");
  const complete = path.join(folder, "complete");
  if (!existsSync(complete)) {
    console.error(`Installing ${name} into ${folder}`);
    await run([python(), "-m", "venv", "--clear", folder]);
    // pip needs the caller's index and proxy settings. It also compiles the bytecode.
    await run([interpreter, "-m", "pip", "install", "--compile", "-r", requirements], { env: process.env });
    writeFileSync(complete, "");
  }
  for (const [, pinned = "", version = ""] of pins.matchAll(/^(.+)==(.+)$/gm)) {
    if (reported.includes(pinned)) noteVersion(pinned, version);
  }
  return interpreter;
}
