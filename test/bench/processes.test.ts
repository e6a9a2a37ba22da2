import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { isAlive } from "../../bench/harness/process-table.js";
import { run, start } from "../../bench/harness/processes.js";
import { inScope } from "../../bench/harness/scope.js";
import { until } from "../../bench/harness/wait.js";

// The benchmark reads /proc, and refuses to start where there is none.
const onLinux = test.runIf(process.platform === "linux");

onLinux("a scope's end takes orphans, children in other sessions and its folder", async () => {
  const script = "trap '' TERM; (sleep 600 & echo $!); setsid sleep 600 & echo $!; echo $$; echo up; wait";
  const { pids, folder } = await inScope(async (folder) => {
    const started = await start(["bash", "-c", script]);
    await until(() => started.output().includes("up"), 10);
    const pids = started.output().match(/\d+/g).map(Number);
    expect(pids.filter(isAlive)).toHaveLength(3);
    return { pids, folder };
  });
  expect(pids.filter(isAlive)).toEqual([]);
  expect(existsSync(folder)).toBe(false);
});

onLinux("a command that fails is reported with what it printed", async () => {
  const failing = inScope(() => run(["bash", "-c", "echo $((6 * 7)) >&2; exit 3"]));
  await expect(failing).rejects.toThrow(/status 3\n42/);
});
