import { execFileSync } from "node:child_process";

/** False for a zombie too: where nothing reaps orphans, a killed one stays listed. */
export function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch {
    return false;
  }
}
