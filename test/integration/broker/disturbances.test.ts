// Two servers and three workers on PostgreSQL and Redis, disturbed in the middle of a run of 10,000 tasks.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { sharedServices, startCluster, trigger } from "../../support/cluster.js";

const services = sharedServices();
const LANES = 5000;
const SLOTS = 16;
const RESUME_MS = 15_000;
const SLOWLY = { timeout: 180_000, interval: 250 };

const FILES = {
  "ticks.txt": "",
  "held.txt": "",
  "dags/work.yml": `
work:
  max_active_tasks: 100
  task_groups:
    lane: { for_each: { rows: +list, tolerate_failures: 50% } }
  tasks:
    list: { call: ./steps.mjs#list }
    fetch: { task_group_name: lane, call: ./steps.mjs#fetch, args: { n: "\${{ row }}" }, retries: 1, retry_delay: 0 }
    load: { task_group_name: lane, call: ./steps.mjs#load, args: { n: +fetch } }
    report: { call: ./steps.mjs#report, args: { loaded: +load } }
tick:
  schedule: "* * * * * *"
  is_paused_upon_creation: false
  tasks:
    note: { call: ./steps.mjs#tick }
`,
  "dags/steps.mjs": `
import { appendFileSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
const begin = ({ taskId, mapIndex, tryNumber }) => {
  appendFileSync("journal.txt", \`\${taskId}[\${mapIndex}] \${tryNumber} \${Date.now()}\\n\`);
};
export const list = () => [...Array(${LANES}).keys()];
export async function fetch({ n }, context) {
  begin(context);
  if (n === 500 && context.tryNumber === 1) {
    appendFileSync("held.txt", \`\${process.ppid}\\n\`);
    while (readFileSync("held.txt").length > 0) await sleep(50);
  }
  if (n % 1000 === 7) throw new Error("down");
  return n * 2;
}
export const load = ({ n }, context) => (begin(context), n + 1);
export const report = ({ loaded }) => loaded.reduce((sum, n) => sum + n);
export const tick = (_, { logicalDate, runId }) => appendFileSync("ticks.txt", \`\${+logicalDate} \${runId}\\n\`);
`,
};

test("each disturbance leaves the results as they would have been, and work resumes within 15 s", async () => {
  const cluster = await startCluster(services, FILES);
  const newWorker = () => cluster.worker(["--concurrency", String(SLOTS)]);
  const workers = await Promise.all([newWorker(), newWorker(), newWorker()]);
  const servers = [await cluster.serve(), await cluster.serve()];
  const leads = async (server) => /^dagfleet_leader 1$/m.test(await (await server.fetch("/metrics")).text());
  /** Puts the leader first. */
  const findLeader = () =>
    vi.waitUntil(async () => (await leads(servers[0])) || (servers.reverse() && false), SLOWLY);

  async function runWith(disturb) {
    await findLeader();
    await servers[1].until("/workers", ({ items }) => items.length === workers.length);
    cluster.project.write({ "journal.txt": "" });
    const runId = await trigger(servers[1], "work");
    // One task lasts through the disturbance, while the others stream past it.
    const holder = await vi.waitUntil(() => cluster.project.read("held.txt"), { ...SLOWLY, interval: 5 });
    const disturbedAt = Date.now();
    expect(cluster.journal().length, "the disturbance comes within the run").toBeLessThan(9000);
    await disturb(Number(holder));
    cluster.project.write({ "held.txt": "" });
    await vi.waitUntil(async () => (await servers[1].get(`/runs/${runId}`)).json.ended_at, SLOWLY);
    const { state, tasks } = (await cluster.project.run("status", runId, "--json")).json;
    const journal = cluster.journal();
    const starts = [disturbedAt, ...journal.map(([, , at]) => Number(at)).filter((at) => at > disturbedAt)];
    return {
      results: { state, tasks: tasks.map(({ tries, ...task }) => task) },
      starts: journal.length,
      distinctTries: new Set(journal.map(([task, tryNumber]) => task + tryNumber)).size,
      longestGap: Math.max(...starts.slice(1).map((at, i) => at - starts[i])),
      lastRepeat: Math.max(0, ...journal.filter(isRepeat).map(([, , at]) => at - disturbedAt)),
    };
  }

  const undisturbed = await runWith(async () => {});
  expect(undisturbed.results.state).toBe("success");
  expect(undisturbed.results.tasks).toHaveLength(2 * LANES + 2);

  const disturbances = {
    async "a worker is killed"(pid) {
      const index = workers.findIndex(({ child }) => child.pid === pid);
      workers[index].child.kill("SIGKILL");
      workers[index] = await newWorker();
    },
    async "the leader is killed"() {
      await servers[0].stop("SIGKILL");
      servers[0] = await cluster.serve();
    },
    async "the leader is frozen, and thaws once another leads"() {
      servers[0].child.kill("SIGSTOP");
      await vi.waitUntil(() => leads(servers[1]), SLOWLY).finally(() => servers[0].child.kill("SIGCONT"));
    },
    "PostgreSQL crashes and restarts": () =>
      services.postgres.restart({ signal: "SIGQUIT", meanwhile: () => sleep(1000) }),
    // More than once, so that some job is sure to be lost.
    async "Redis is flushed"() {
      for (let count = 0; count < 50; count++) await services.redis.client.flushall().then(() => sleep(5));
    },
  };
  for (const [name, disturb] of Object.entries(disturbances)) {
    const { results, starts, distinctTries, longestGap, lastRepeat } = await runWith(disturb);
    const repeats = starts - undisturbed.starts;
    console.log(
      `${name}: longest pause ${longestGap} ms, ${repeats} repeats, the last after ${lastRepeat} ms`,
    );
    expect(results, name).toEqual(undisturbed.results);
    expect(distinctTries, `${name}: no try starts twice`).toBe(starts);
    expect(repeats, `${name}: only a dead worker's tasks repeat`).toBeLessThanOrEqual(
      // In a stream of quick tasks, a worker has three more at hand for each slot.
      /worker/.test(name) ? 4 * SLOTS : 0,
    );
    expect(Math.max(longestGap, lastRepeat), name).toBeLessThan(RESUME_MS);
  }

  const end = Date.now();
  const ticks = () =>
    [...new Set(cluster.project.read("ticks.txt").split("\n"))]
      .filter(Boolean)
      .map((line) => Number.parseInt(line, 10));
  await vi.waitUntil(() => ticks().some((time) => time > end), SLOWLY);
  expect(new Set(ticks()).size, "no time of the schedule has two runs").toBe(ticks().length);
});

function isRepeat([task, tryNumber]) {
  return tryNumber > 1 && !/fetch\[(\d00)?7\]/.test(task);
}
