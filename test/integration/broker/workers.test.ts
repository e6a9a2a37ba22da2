import { rmSync } from "node:fs";
import { Queue } from "bullmq";
import { expect, onTestFinished, test } from "vitest";
import { sharedServices, startCluster, trigger, waitFor } from "../../support/cluster.js";
import { isAlive } from "../../support/executor-rig.js";

const services = sharedServices();

const STEPS = `
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
const note = (what, { taskId, tryNumber }) =>
  appendFileSync("journal.txt", \`\${what} \${taskId} \${tryNumber} \${process.pid} \${Date.now()} \${process.env.WHO}\\n\`);
export const who = (_, context) => (note("began", context), process.env.WHO);
export async function hold(_, context) {
  note("began", context);
  while (!existsSync("go")) await sleep(20);
  await context.variables.get("anything");
  return process.env.WHO;
}
export const quickThenHold = ({ n }, context) => (n < 140 ? n : hold({}, context));
export async function nap(_, context) {
  note("began", context);
  await sleep(100);
  note("ended", context);
}
`;
const filesOf = (tasks, more = {}) => ({
  "dags/steps.mjs": STEPS,
  "dags/d.yml": JSON.stringify({ d: { tasks, ...more } }),
});
const call = (name, more = {}) => ({ call: `./steps.mjs#${name}`, ...more });
const taskOf = async (cluster, runId, taskId) =>
  (await cluster.project.run("status", runId, "--json")).json.tasks.find(({ task_id }) => task_id === taskId);
const begun = (cluster, count) =>
  waitFor(() => {
    expect(cluster.journal()).toHaveLength(count);
    return cluster.journal().map(([, task, tries, pid, , who]) => ({ task, tries, pid, who }));
  });
const withWorkers = (server, count) => server.until("/workers", ({ items }) => items.length === count);

test("on SQLite, a task goes to a worker of its queue, says so while there is none, and its time-out waits too", async () => {
  const cluster = await startCluster(
    { redis: services.redis },
    filesOf({
      plain: call("who"),
      heavy: call("who", { queue: "gpu", execution_timeout: 2 }),
      pause: { run: "sleep 2.5" },
    }),
  );
  const [server] = await Promise.all([cluster.serve(), cluster.worker([], { WHO: "first" })]);
  const runId = await trigger(server, "d");
  await server.until(`/runs/${runId}/tasks/pause/-1`, ({ state }) => state === "success");
  expect((await server.get(`/runs/${runId}/tasks/heavy/-1`)).json).toMatchObject({
    state: "pending",
    waiting: { message: 'It waits for a worker: none serves the queue "gpu".' },
  });
  const second = await cluster.worker(["--queue", "big, gpu", "--concurrency", "3"], { WHO: "second" });
  expect((await server.runEnded(runId)).state).toBe("success");
  expect(cluster.journal().map(([, task, , , , who]) => `${task} ${who}`)).toEqual([
    "plain first",
    "heavy second",
  ]);
  expect((await withWorkers(server, 2)).items[1]).toMatchObject({
    id: second.id,
    kind: "broker",
    queues: ["big", "gpu"],
    slots: 3,
  });
  second.child.kill("SIGTERM");
  await withWorkers(server, 1);
});

test("slots, pools and rate limits hold across workers, and a backlog is not released as a burst", async () => {
  const items = (count) => ({ expand: { n: [...Array(count).keys()] } });
  const cluster = await startCluster(services, {
    ...filesOf(
      {
        pooled: call("nap", { pool: "two", ...items(10) }),
        paced: call("nap", { rate_limit: "4/s", ...items(12) }),
        free: call("nap", items(40)),
      },
      { max_active_tasks: 100 },
    ),
    "dagfleet.config.yml": "{ parallelism: 1, pools: { two: 2 } }",
  });
  const run = cluster.project.start("run", "d", "--json");
  await run.printed(/Waiting for a worker: none serves the queue "default"/);
  await Promise.all(["a", "b"].map((WHO) => cluster.worker(["--concurrency", "4"], { WHO })));
  expect((await run.ended).json.state).toBe("success");
  const mostAtOnce = (isCounted) => {
    let now = 0;
    return Math.max(
      ...cluster
        .journal()
        .filter(isCounted)
        .map(([what]) => (now += what === "began" ? 1 : -1)),
    );
  };
  expect(mostAtOnce(([, task]) => task === "pooled")).toBeLessThanOrEqual(2);
  for (const worker of ["a", "b"]) expect(mostAtOnce((line) => line[5] === worker)).toBeLessThanOrEqual(4);
  expect(mostAtOnce(Boolean)).toBeGreaterThan(4);
  const starts = cluster
    .journal()
    .flatMap(([what, task, , , at]) => (what + task === "beganpaced" ? [at] : []));
  expect(Math.min(...starts.slice(4).map((at, i) => at - starts[i]))).toBeGreaterThanOrEqual(1000);
});

test("a stream of quick tasks overfills no worker, and one sent ahead does not wait behind a slow one", async () => {
  const each = call("quickThenHold", { retries: 0, expand: { n: [...Array(142).keys()] } });
  const cluster = await startCluster(services, filesOf({ each }));
  await cluster.worker(["--concurrency", "1"], { WHO: "first" });
  const run = cluster.project.start("run", "d", "--json");
  await begun(cluster, 1);
  await cluster.worker([], { WHO: "second" });
  expect((await begun(cluster, 2)).map(({ who }) => who)).toEqual(["first", "second"]);
  cluster.project.write({ go: "" });
  const { tasks } = (await run.ended).json;
  expect(tasks.map(({ state, tries }) => `${state} ${tries}`)).toEqual(Array(142).fill("success 1"));
});

test("commands that run side by side share a worker's slots, and lose no try to each other", async () => {
  const tasks = { each: call("nap", { retries: 0, expand: { n: [...Array(20).keys()] } }) };
  const cluster = await startCluster(services, filesOf(tasks));
  await cluster.worker(["--concurrency", "2"]);
  const runs = await Promise.all([1, 2].map(() => cluster.project.run("run", "d", "--json")));
  expect(runs.flatMap(({ json }) => json.tasks.map(({ state, tries }) => `${state} ${tries}`))).toEqual(
    Array(40).fill("success 1"),
  );
  let now = 0;
  expect(Math.max(...cluster.journal().map(([what]) => (now += what === "began" ? 1 : -1)))).toBe(2);
});

test("a time-out and a cancel reach the remote task, a queued one never starts, and callbacks are called", async () => {
  const cluster = await startCluster(
    services,
    filesOf({
      slow: call("hold", { execution_timeout: 1, on_failure_callback: "./steps.mjs#who" }),
      endless: call("hold"),
      queued: call("who", { queue: "later" }),
    }),
  );
  const [server] = await Promise.all([cluster.serve(), cluster.worker()]);
  const runId = await trigger(server, "d");
  const { error } = await server.until(`/runs/${runId}/tasks/slow/-1`, ({ state }) => state === "failed");
  expect(error).toBe("Timed out after 1 s");
  const { pid } = (await begun(cluster, 3)).find(({ task }) => task === "endless");
  await server.post(`/runs/${runId}/cancel`);
  await waitFor(() => expect(isAlive(pid)).toBe(false));
  await cluster.worker(["--queue", "later"]);
  await withWorkers(server, 2);
  expect(
    cluster
      .journal()
      .map(([, task]) => task)
      .sort(),
  ).toEqual(["endless", "slow", "slow"]);
});

test("SIGTERM lets a worker finish what it has, and take nothing more", async () => {
  const cluster = await startCluster(
    services,
    filesOf({ first: call("hold", { retries: 0 }), second: call("who", { dependencies: ["first"] }) }),
  );
  const [server, leaving] = await Promise.all([cluster.serve(), cluster.worker([], { WHO: "leaving" })]);
  const runId = await trigger(server, "d");
  await begun(cluster, 1);
  leaving.child.kill("SIGTERM");
  await server.until("/workers", ({ items }) => items[0].draining && items[0].running === 1);
  cluster.project.write({ go: "" });
  expect((await leaving.ended).status).toBe(0);
  await cluster.worker([], { WHO: "next" });
  expect((await server.runEnded(runId)).state).toBe("success");
  expect(await begun(cluster, 2)).toMatchObject([{ who: "leaving" }, { who: "next" }]);
});

test("a frozen worker's task runs again, its late result is refused, and what it never took costs no try", async () => {
  const cluster = await startCluster(services, {
    ...filesOf({ held: call("hold") }),
    "dags/once.yml": JSON.stringify({ once: { tasks: { untaken: call("who", { retries: 0 }) } } }),
  });
  const [server, frozen] = await Promise.all([cluster.serve(), cluster.worker([], { WHO: "frozen" })]);
  const runId = await trigger(server, "d");
  const [first] = await begun(cluster, 1);
  frozen.child.kill("SIGSTOP");
  const onceId = await trigger(server, "once");
  await server.until(`/runs/${onceId}/tasks/untaken/-1`, ({ state }) => state === "running");
  await cluster.worker([], { WHO: "other" });
  await begun(cluster, 3);
  frozen.child.kill("SIGCONT");
  await waitFor(() => expect(isAlive(first.pid)).toBe(false));
  await withWorkers(server, 2);
  cluster.project.write({ go: "" });
  await Promise.all([runId, onceId].map(server.runEnded));
  expect(await taskOf(cluster, runId, "held")).toMatchObject({
    state: "success",
    tries: 2,
    return_value: "other",
  });
  expect(await taskOf(cluster, onceId, "untaken")).toMatchObject({
    state: "success",
    tries: 1,
    return_value: "other",
  });
  expect(cluster.journal()).toHaveLength(3);
});

test("a new leader adopts what a worker runs, with its place in a pool and its open question", async () => {
  const pooled = { retries: 0, pool: "one" };
  const cluster = await startCluster(services, {
    ...filesOf({ held: call("hold", { ...pooled, priority_weight: 9 }), next: call("who", pooled) }),
    "dagfleet.config.yml": "pools: { one: 1 }",
  });
  const [first] = await Promise.all([cluster.serve(), cluster.worker([], { WHO: "a" })]);
  const runId = await trigger(first, "d");
  await begun(cluster, 1);
  await first.stop("SIGKILL");
  const second = await cluster.serve();
  await second.until("/pools", ({ items }) => items[0].used === 1 && items[0].waiting === 1);
  await second.stop("SIGKILL");
  cluster.project.write({ go: "" });
  expect((await (await cluster.serve()).runEnded(runId)).state).toBe("success");
  expect(await begun(cluster, 2)).toMatchObject([
    { task: "held", tries: "1" },
    { task: "next", tries: "1" },
  ]);
});

test("what a dead leader had sent, and no worker had begun, starts once and as the same try", async () => {
  const cluster = await startCluster(services, filesOf({ once: call("who", { retries: 0 }) }));
  const [first, worker] = await Promise.all([cluster.serve(), cluster.worker()]);
  await withWorkers(first, 1);
  worker.child.kill("SIGSTOP");
  const runId = await trigger(first, "d");
  await first.until(`/runs/${runId}/tasks/once/-1`, ({ state }) => state === "running");
  await first.stop("SIGKILL");
  await services.redis.client.flushall();
  worker.child.kill("SIGCONT");
  expect((await (await cluster.serve()).runEnded(runId)).state).toBe("success");
  expect(await begun(cluster, 1)).toMatchObject([{ tries: "1" }]);
});

test("a short outage of the broker costs nothing, and in a long one a worker kills its task, which runs again", async () => {
  const cluster = await startCluster(services, filesOf({ held: call("hold") }));
  const [server, worker] = await Promise.all([cluster.serve(), cluster.worker()]);
  const short = await trigger(server, "d");
  await begun(cluster, 1);
  await services.redis.restart(() => cluster.project.write({ go: "" }));
  await server.runEnded(short);
  expect(await taskOf(cluster, short, "held")).toMatchObject({ state: "success", tries: 1 });

  rmSync(cluster.project.path("go"));
  const long = await trigger(server, "d");
  const [, { pid }] = await begun(cluster, 2);
  await services.redis.restart(() => waitFor(() => expect(isAlive(pid)).toBe(false)));
  cluster.project.write({ go: "" });
  await server.runEnded(long);
  expect(await taskOf(cluster, long, "held")).toMatchObject({ state: "success", tries: 2 });
  await worker.printed(/has lost touch/);
  worker.child.kill();
  const said = await Promise.all([server.stop(), worker.ended]);
  expect(JSON.stringify(said)).not.toContain(services.redis.password);
});

test("two databases on one Redis do not mix, even if one is a copy of the other", async () => {
  const files = filesOf({ which: call("who") });
  const [ours, theirs] = await Promise.all([startCluster(services, files), startCluster(services, files)]);
  const { DAGFLEET_DB, DAGFLEET_SECRET_KEY } = ours.env;
  await theirs.worker([], { WHO: "theirs", DAGFLEET_SECRET_KEY });
  const first = await ours.worker();
  first.child.kill();
  await first.ended;
  await services.postgres.query(`create database a_copy template ${DAGFLEET_DB.split("/").at(-1)}`);
  await ours.worker([], { WHO: "copy", DAGFLEET_DB: DAGFLEET_DB.replace(/\w+$/, "a_copy") });
  const run = ours.project.start("run", "d", "--json");
  await run.printed(/Waiting for a worker/);
  await ours.worker([], { WHO: "ours" });
  expect((await run.ended).json.tasks).toMatchObject([{ return_value: "ours" }]);
});

test("nothing passes through Redis in clear, and a job that is sent again or changed runs nothing", async () => {
  const cluster = await startCluster(services, {
    "dags/private_dag.yml": `
private_dag:
  tasks:
    reads: { call: ./private.mjs#reads, args: { given: private-argument } }
    fails: { call: ./private.mjs#fails, args: { given: +reads } }
    environment: { run: env }
`,
    "dags/private.mjs": `
import { appendFileSync } from "node:fs";
export async function reads({ given }, { conf, connection, variables }) {
  appendFileSync("journal.txt", "ran\\n");
  await variables.set("api_token", "private-variable");
  return [given, conf.note, (await connection("db")).password, await variables.get("api_token")].join().length;
}
export const fails = () => { throw new Error("private-error"); };
`,
  });
  const { client, password } = services.redis;
  await cluster.project.run("connections", "set", "db", "postgres://me:private-password@db.example.com");
  const monitor = await client.monitor();
  onTestFinished(() => monitor.disconnect());
  const seen = [];
  monitor.on("monitor", (_, args) => seen.push(args));
  const [server, worker] = await Promise.all([cluster.serve(), cluster.worker()]);
  const runId = await trigger(server, "private_dag", { conf: { note: "private-conf" } });
  await server.runEnded(runId);
  expect((await taskOf(cluster, runId, "reads")).return_value).toBe(63);
  expect((await server.get(`/runs/${runId}/tasks/fails/-1`)).json.error).toContain("private-error");
  const environment = (await cluster.project.run("logs", runId, "environment")).stdout;
  expect(environment).toContain("PATH=");
  for (const secret of ["DAGFLEET_BROKER", "DAGFLEET_SECRET_KEY", password])
    expect(environment).not.toContain(secret);

  const jobs = seen.filter(([name, key]) => /^hm?set$/i.test(name) && key.includes(worker.id));
  const letters = jobs.flatMap((args) =>
    args.includes("data") ? [JSON.parse(args[args.indexOf("data") + 1])] : [],
  );
  expect(letters.length).toBeGreaterThan(2);
  const decoded = letters.map((letter) => Buffer.from(letter, "base64").toString("latin1"));
  for (const secret of ["private", runId, cluster.env.DAGFLEET_SECRET_KEY])
    expect([...seen.flat(), ...decoded].filter((text) => text.includes(secret))).toEqual([]);

  const inbox = new Queue(worker.id, { connection: client, prefix: jobs[0][1].split(`:${worker.id}`)[0] });
  for (const letter of [...letters, ...letters.map((text) => `AAAA${text.slice(4)}`), { not: "sealed" }])
    await inbox.add("letter", letter, { removeOnComplete: true });
  await worker.printed(/not sealed with this key, and is ignored/);
  await waitFor(async () => expect(await inbox.getJobCountByTypes("waiting", "active")).toBe(0));
  await inbox.close();
  expect(cluster.journal()).toHaveLength(1);
});

test("a wrong key, password or address is named, and no password is shown", async () => {
  const cluster = await startCluster(services, filesOf({ which: call("who") }));
  const { port } = services.redis;
  const server = await cluster.serve();
  await cluster.worker();
  await withWorkers(server, 1);
  const refusal = async (env, command = "worker") => {
    const { status, stderr } = await cluster.project.withEnv(env).run(command);
    expect(status).toBe(2);
    expect(stderr).not.toContain("hunter2");
    return stderr;
  };
  expect(await refusal({ DAGFLEET_SECRET_KEY: "another key, just as long as the first" })).toMatch(
    /does not have the key of the server that leads.*DAGFLEET_SECRET_KEY/,
  );
  expect(await refusal({ DAGFLEET_BROKER: `redis://:hunter2@127.0.0.1:${port}` })).toContain(
    `the broker at redis://127.0.0.1:${port} wants another user or password`,
  );
  for (const command of ["worker", "serve"])
    expect(await refusal({ DAGFLEET_SECRET_KEY: "", DAGFLEET_PORT: "0" }, command)).toContain(
      "DAGFLEET_SECRET_KEY is not set",
    );
  expect(await refusal({ DAGFLEET_BROKER: "" })).toContain("a worker needs --broker");
  await services.redis.restart(async () =>
    expect(await refusal({ DAGFLEET_BROKER: `redis://:hunter2@127.0.0.1:${port}` })).toContain(
      "ECONNREFUSED",
    ),
  );
});
