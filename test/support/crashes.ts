// Kills a real server over and over in the middle of a run, and holds the outcome against an undisturbed one.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, vi } from "vitest";
import { sqliteBackend } from "../../src/store/sqlite.js";
import { Store } from "../../src/store/store.js";
import { cliProject } from "./cli.js";
import { isAlive } from "./executor-rig.js";
import { startServer } from "./server.js";

const WAIT = { timeout: 60_000, interval: 2 };
/** About how many tries start between two kills. */
const TRIES_PER_KILL = 20;

const files = (laneCount) => ({
  "journal.txt": "",
  "dags/work.yml": `
work:
  default_args: { retries: 2, retry_delay: 0.02 }
  task_groups:
    lane: { for_each: { rows: +list, max_active: 4, tolerate_failures: 50% } }
  tasks:
    list: { call: ./steps.ts#list }
    fetch: { task_group_name: lane, call: ./steps.ts#fetch, args: { n: "\${{ row }}" } }
    square: { task_group_name: lane, call: ./steps.py#square, args: { n: +fetch } }
    say:
      task_group_name: lane
      run: echo "$AIRFLOW_CTX_DAG_RUN_ID lane.say {{ ti.map_index }} $$" >> journal.txt; echo {{ ti.xcom_pull('square') }}
      dependencies: [square]
    report: { call: ./steps.ts#report, args: { said: +say, lanes: +lane } }
`,
  "dags/steps.ts": `
import { appendFileSync } from "node:fs";
import { SkipLane } from "dagfleet";
const note = ({ runId, taskId, mapIndex }) => appendFileSync("journal.txt", \`\${runId} \${taskId} \${mapIndex} \${process.pid}\\n\`);
export const list = (_, context) => (note(context), [...Array(${laneCount}).keys()]);
export function fetch({ n }, context) {
  note(context);
  if (n % 11 === 3) throw new SkipLane("nothing there");
  if (n % 13 === 5 || (n % 3 === 0 && context.tryNumber === 1)) throw new Error("down");
  return n;
}
export const report = (args, context) => (note(context), args);
`,
  "dags/steps.py": `
import os
def square(n, ti, run_id):
    with open("journal.txt", "a") as journal:
        journal.write(f"{run_id} {ti.task_id} {ti.map_index} {os.getpid()}\\n")
    return n * n
`,
});

const resultsOf = ({ state, tasks }) => ({ state, tasks: tasks.map(({ tries, ...task }) => task) });

export async function survivesKills(kills, seed) {
  const project = cliProject(files(kills * 20 + 40));
  const undisturbed = (await project.run("run", "work", "--json")).json;
  project.write({ "journal.txt": "" });
  const { run_id } = (await project.run("trigger", "work", "--json")).json;
  const journal = () =>
    project
      .read("journal.txt")
      .split("\n")
      .slice(0, -1)
      .map((line) => line.split(" "));
  const store = await Store.open(sqliteBackend(project.path(".dagfleet")));
  const points = fc.sample(
    fc.noBias(
      fc.record({
        tries: fc.integer({ min: TRIES_PER_KILL / 2, max: (TRIES_PER_KILL * 3) / 2 }),
        milliseconds: fc.nat(1000),
      }),
    ),
    { seed, numRuns: kills },
  );

  for (const [index, { tries, milliseconds }] of points.entries()) {
    const ended = await endedInstances(store, run_id);
    const { length: before } = journal();
    const server = project.start("serve", "--port", "0");
    // One kill in ten comes while the server is still starting and taking up the run.
    if (index % 10 === 9) await sleep(milliseconds / 2);
    else
      await vi.waitUntil(() => journal().length >= before + tries, WAIT).then(() => sleep(milliseconds % 4));
    server.child.kill("SIGKILL");
    await server.ended;
    const pids = () => [
      ...new Set(
        journal()
          .slice(before)
          .slice(-20)
          .map(([, , , pid]) => pid),
      ),
    ];
    await vi.waitFor(() => expect(pids().filter(isAlive)).toEqual([]), WAIT);
    expect(
      journal()
        .slice(before)
        .filter(([, task, mapIndex]) => ended.has(`${task} ${mapIndex}`)),
    ).toEqual([]);
    expect((await store.runs.find(run_id)).endedAt, "the kill came within the run").toBeNull();
  }

  await store.close();
  const server = await startServer(project);
  await server.runEnded(run_id);
  await server.stop();
  const disturbed = (await project.run("status", run_id, "--json")).json;
  expect(resultsOf(disturbed)).toEqual(resultsOf(undisturbed));
  const allTries = ({ tasks }) => tasks.reduce((sum, { tries }) => sum + tries, 0);
  expect(allTries(disturbed) - allTries(undisturbed), "at most the 4 in flight repeat").toBeLessThanOrEqual(
    4 * kills,
  );
}

async function endedInstances(store, runId) {
  const { serial } = await store.runs.find(runId);
  const ended = new Set();
  for (const task of ["list", "lane.fetch", "lane.square", "lane.say"]) {
    for await (const page of store.tasks.pages(serial, task, ["success", "failed", "skipped"])) {
      for (const { mapIndex } of page) ended.add(`${task} ${mapIndex}`);
    }
  }
  return ended;
}
