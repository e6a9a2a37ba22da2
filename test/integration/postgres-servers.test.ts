import { existsSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { callerOf, reading, untilFile } from "../server/support.js";
import { cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { startPostgres } from "../support/services.js";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

const SOON = { timeout: 60_000, interval: 100 };
const FILES = {
  "dagfleet.config.yml": "pools: { db: 1 }\nsettle_time: 0.1\n",
  "dags/gated.yml": `
gated:
  tasks:
    first: { run: 'echo first >> "$GATES/ran"; ${untilFile("go")}; echo "from first"', pool: db }
    second: { run: 'echo second >> "$GATES/ran"; env', dependencies: [first] }
    third: { run: "true", pool: db, priority_weight: -5 }
`,
};
const TICKING = {
  "dags/tick.yml": `
tick:
  schedule: "* * * * * *"
  catchup: true
  start_date: "START"
  is_paused_upon_creation: false
  tasks:
    a: { operator: airflow.operators.empty.EmptyOperator }
`,
};

/** Two servers with a state folder each, as on two machines that share their DAGs. */
async function twoServers(files = FILES) {
  const db = await postgres.newDatabase();
  const folder = cliProject(files);
  const project = folder.withEnv({ DAGFLEET_DB: db, DAGFLEET_SECRET_KEY: "a key", GATES: folder.folder });
  const start = (home) => startServer(project, { args: ["--home", home] });
  const leader = await start("one");
  return { db, project, start, leader, standby: await start("two") };
}

const roleOf = async (server) => (await (await server.fetch("/healthz")).json()).role;
const ran = (project) => (existsSync(project.path("ran")) ? project.read("ran") : "");

async function startGated({ project }, server) {
  const { run_id: id } = (await server.post("/dags/gated/runs")).json;
  await expect.poll(() => ran(project), SOON).toBe("first\n");
  return id;
}

test("a standby answers as the leader does, and takes either's token", async () => {
  const cluster = await twoServers({
    ...FILES,
    "dags/rows.csv": "name\na\n",
    "dags/fleet.yml":
      "row_${{ row.name }}:\n  for_each: { rows: rows.csv, key: name }\n  tasks:\n    t: { run: 'true' }\n",
  });
  const { project, leader, standby } = cluster;
  const [atLeader, atStandby] = [callerOf(leader.as(standby.token)), callerOf(standby.as(leader.token))];
  expect([await roleOf(leader), await roleOf(standby)]).toEqual(["leader", "standby"]);
  expect(await atStandby("getSystem")).toEqual({ ...(await atLeader("getSystem")), role: "standby" });
  const [cookie] = (await leader.call("POST", "/session")).headers.get("set-cookie").match(/=\w+/);
  const headers = { cookie: `dagfleet${new URL(standby.url).port}${cookie}` };
  expect((await standby.as(undefined).fetch("/api/v1/me", { headers })).status).toBe(200);
  expect((await standby.as("0".repeat(48)).get("/me")).status).toBe(401);

  const run_id = await startGated(cluster, standby);
  const third = { run_id, task_id: "third", map_index: -1 };
  expect((await atStandby("listPools")).items).toEqual([{ name: "db", slots: 1, used: 1, waiting: 1 }]);
  expect((await atStandby("getTask", third)).waiting.message).toMatch(/pool.*db/);
  for (const name of ["listWorkers", "listRateLimits", "getConfig", "listDags"])
    expect(await atStandby(name)).toEqual(await atLeader(name));

  const events = reading(await standby.fetch("/api/v1/events"));
  await events.until(/"all":true/);
  project.write({ go: "" });
  await events.until(new RegExp(`"all":false.*"runs":\\["${run_id}"\\]`));
  await events.close();
  await standby.runEnded(run_id);

  const fleet_id = "row_${{ row.name }}";
  const { revision } = await atStandby("getTable", { fleet_id });
  await atStandby("editRow", { fleet_id, body: { action: "add", values: { name: "b" }, revision } });
  expect(project.read("dags/rows.csv")).toBe("name\na\nb\n");
  expect((await standby.get("/dags/row_b")).status).toBe(200);

  const environment = await project.run("logs", run_id, "second");
  expect(environment.stdout).toContain("DAGFLEET_DB=postgres://test@");
  const printed = [environment, await standby.stop(), await leader.stop()];
  expect(JSON.stringify(printed)).not.toMatch(
    new RegExp(`${postgres.password}|DAGFLEET_WORKER_DB|DAGFLEET_SECRET_KEY`),
  );
});

test("a server that leads again does not deploy the rows that a function gave it last time", async () => {
  const cluster = await twoServers({
    "dagfleet.config.yml": "settle_time: 0\n",
    "names.json": '["a", "b", "c"]',
    "dags/rows.mjs": `import { readFileSync } from "node:fs";
export const names = () => JSON.parse(readFileSync(\`\${process.env.GATES}/names.json\`));`,
    "dags/fleet.yml":
      "row_${{ row }}:\n  for_each: { rows: { call: ./rows.mjs#names } }\n  tasks:\n    t: { run: 'true' }\n",
  });
  const { project, leader: first, standby: second } = cluster;
  await first.until("/dags", ({ items }) => items.length === 3);
  project.write({ "names.json": '["a", "b", "c", "d"]' });
  await first.stop();
  await second.until("/dags", ({ items }) => items.length === 4);
  await second.stop();

  project.write({ "names.json": "the source is down" });
  const again = await cluster.start("one");
  expect((await again.get("/dags")).json.items).toHaveLength(4);
  await again.until("/config", ({ sources }) => sources[0].error);
  expect((await again.get("/dags")).json.items).toHaveLength(4);
});

test("a command from another folder reaches the leader only with the DAGs that it has deployed", async () => {
  const files = { "dags/a.yml": "a:\n  tasks:\n    t: { run: 'echo served' }\n" };
  const { db } = await twoServers(files);
  const elsewhere = cliProject(files, { env: { DAGFLEET_DB: db } });
  const same = await elsewhere.run("run", "a");
  expect([same.status, same.stderr]).toEqual([0, expect.stringContaining("A server is up")]);
  elsewhere.write({ "dags/a.yml": files["dags/a.yml"].replace("served", "edited") });
  const edited = await elsewhere.run("run", "a");
  expect([edited.status, edited.stderr]).toEqual([2, expect.stringContaining("is not what the server on")]);
});

test("no time fires twice or is missed through a kill, a freeze, a crash of PostgreSQL and a clean stop", async () => {
  const start = new Date(Date.now()).toISOString().replace(/\.\d+/, "");
  const cluster = await twoServers({ "dags/tick.yml": TICKING["dags/tick.yml"].replace("START", start) });
  const fired = () =>
    postgres.query("select logical_date, owner, ended_at from runs order by 1", [], cluster.db);
  const resumes = async () => {
    const since = Date.now();
    await expect
      .poll(async () => (await fired()).some(({ ended_at }) => ended_at > since + 200), SOON)
      .toBe(true);
  };
  const { leader: first, standby: second } = cluster;
  await resumes();

  first.child.kill("SIGKILL");
  await resumes();
  expect(await roleOf(second)).toBe("leader");

  const third = await cluster.start("one");
  second.child.kill("SIGSTOP");
  await resumes().finally(() => second.child.kill("SIGCONT"));
  await second.printed(/This server stands by/);
  expect([await roleOf(second), await roleOf(third)]).toEqual(["standby", "leader"]);

  await postgres.restart({ signal: "SIGQUIT" });
  await resumes();

  expect((await third.stop()).status).toBe(0);
  await resumes();
  expect(await roleOf(second)).toBe("leader");

  const runs = await fired();
  const times = runs.map(({ logical_date }) => Number(logical_date));
  expect(times).toEqual(times.map((_, index) => times[0] + index * 1000));
  // Each leader's runs lie together: one that was replaced made none afterwards.
  expect(runs.filter(({ owner }, index) => owner !== runs[index - 1]?.owner)).toHaveLength(4);
});

test("an outage longer than the lease changes no leader and loses no result", async () => {
  const cluster = await twoServers();
  const { project, leader, standby } = cluster;
  const id = await startGated(cluster, leader);
  await postgres.restart({
    async meanwhile() {
      const since = Date.now();
      project.write({ go: "" });
      for (const server of [leader, standby]) {
        await expect.poll(async () => (await server.fetch("/healthz")).status, SOON).toBe(503);
        const { status, text } = await server.get("/runs");
        expect([status, text.includes(postgres.password)]).toEqual([503, false]);
      }
      await expect.poll(() => Date.now() - since, SOON).toBeGreaterThan(7000);
    },
  });
  expect((await standby.runEnded(id)).state).toBe("success");
  expect(ran(project)).toBe("first\nsecond\n");
  expect((await project.run("logs", id, "first")).stdout).toContain("from first");
  expect([await roleOf(leader), await roleOf(standby)]).toEqual(["leader", "standby"]);
});

test("a frozen `dagfleet run` loses its run to a server, and says so when it wakes", async () => {
  const folder = cliProject(FILES);
  const project = folder.withEnv({ DAGFLEET_DB: await postgres.newDatabase(), GATES: folder.folder });
  const command = project.start("run", "gated", "--home", "elsewhere");
  await expect.poll(() => ran(project), SOON).toBe("first\n");
  const server = await startServer(project);
  const [{ run_id: id }] = (await server.get("/runs")).json.items;
  expect(ran(project)).toBe("first\n");
  command.child.kill("SIGSTOP");
  project.write({ go: "" });
  expect((await server.runEnded(id)).state).toBe("success");
  command.child.kill("SIGCONT");
  expect(await command.ended).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("given up for dead"),
  });
  expect(ran(project)).toBe("first\nfirst\nsecond\n");
});

test("servers stop when told to while the database is away", async () => {
  const { project, leader, standby } = await twoServers({
    "dags/gated.yml": `gated:\n  tasks:\n    t: { run: 'echo first >> "$GATES/ran"; while sleep 0.1; do echo more; done' }\n`,
  });
  await startGated({ project }, leader);
  await postgres.restart({
    async meanwhile() {
      await leader.printed(/No new work can start/);
      const stopped = [leader.stop("SIGINT"), standby.stop()];
      await expect
        .poll(() => [leader.child.exitCode, standby.child.exitCode], { timeout: 30_000 })
        .toEqual([0, 0]);
      await Promise.all(stopped);
    },
  });
});
