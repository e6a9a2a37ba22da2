// What the machine itself charges for the steps that a task cannot do without.
import path from "node:path";
import Database from "better-sqlite3";
import { python } from "../harness/machine.js";
import { run } from "../harness/processes.js";
import { count, type Measurement, type Scenario, type Size, type Trial } from "../harness/scenario.js";
import { microsecondsEach } from "../harness/usage.js";
import { stopwatch } from "../harness/wait.js";

const FORKS = `
import os, sys, time
began = time.perf_counter()
for _ in range(int(sys.argv[1])):
    if os.fork() == 0:
        os._exit(0)
    os.wait()
print(time.perf_counter() - began)`;

const ROUND_TRIPS = `
const echo = "process.on('message', (message) => process.send(message))";
const child = require("node:child_process").spawn(process.execPath, ["-e", echo], { stdio: [0, 1, 2, "ipc"] });
let began;
child.on("message", (trips) => {
  began ??= performance.now();
  if (trips < Number(process.argv[1])) return child.send(trips + 1);
  console.log((performance.now() - began) / 1000);
  child.disconnect();
});
child.send(0);`;

async function syncedCommits({ folder, size }: Trial): Promise<number> {
  const database = new Database(path.join(folder, "floor.db"));
  database.exec("pragma journal_mode = wal; pragma synchronous = full; create table commits (n integer)");
  const insert = database.prepare("insert into commits values (?)");
  const elapsed = stopwatch();
  for (let n = 0; n < size; n++) insert.run(n);
  const seconds = elapsed();
  database.close();
  return seconds;
}

function floor(steps: string, size: Size, seconds: (trial: Trial) => Promise<number | string>): Measurement {
  return {
    side: "floor",
    size,
    describe: (size) => `${count(size)} ${steps}`,
    measure: async (trial) => ({ value: microsecondsEach(Number(await seconds(trial)), trial.size) }),
  };
}

export default [
  {
    name: "floors",
    title: "One step at a time, with no orchestrator",
    unit: "µs each",
    measurements: [
      floor("forks of a bare Python", [500, 50], ({ size }) =>
        run([python(), "-S", "-c", FORKS, String(size)]),
      ),
      floor("round trips to a warm Node child", [10_000, 1000], ({ size }) =>
        run([process.execPath, "-e", ROUND_TRIPS, String(size)]),
      ),
      floor("synced SQLite commits", [500, 50], syncedCommits),
    ],
  },
] satisfies Scenario[];
