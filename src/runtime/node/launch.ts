import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Launch } from "../pool/runner.js";
import type { Custody } from "../process/custody.js";
import { exitOf } from "../process/tree.js";

const RUNNER = fileURLToPath(new URL("../../../dist/runtime/node-runner/main.js", import.meta.url));

/** Left alone, V8 lets the young generation of each of up to 32 runners swell to 32 MB or more over a long run. */
const YOUNG_HEAP = "--max-semi-space-size=4";

export function nodeLauncher(custody: Custody): Launch {
  return async (address) => {
    const output = openSync(address.output, "w");
    const child = spawn(process.execPath, [YOUNG_HEAP, RUNNER, JSON.stringify(address)], {
      stdio: ["ignore", output, output],
      detached: true,
    });
    closeSync(output);
    const exited = once(child, "exit");
    if (child.pid !== undefined) custody.enter(child.pid);
    const [code, signal] = await exited;
    if (child.pid !== undefined) custody.release(child.pid);
    return exitOf(code, signal);
  };
}
