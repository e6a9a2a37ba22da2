import { watch, writeFileSync } from "node:fs";
import type { Bell } from "./backend.js";

/** A bell for processes on one machine. The file stays empty, so it can be rung on a full disk. */
export function fileBell(file: string): Bell {
  const touch = (flag: string): void => writeFileSync(file, "", { flag, mode: 0o600 });
  return {
    ring: async () => touch("w"),
    async listen(hear) {
      touch("a");
      const watcher = watch(file, () => hear());
      return () => watcher.close();
    },
  };
}
