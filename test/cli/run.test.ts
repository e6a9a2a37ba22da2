import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { cliProject } from "../support/cli.js";
import { isAlive } from "../support/executor-rig.js";

const WAIT = { timeout: 60_000 };

const PRICES = {
  "dags/prices.yml": `
prices:
  task_groups:
    ticker:
      for_each: { rows: +list, tolerate_failures: 2 }
  tasks:
    list: { call: ./tasks.ts#list }
    fetch: { task_group_name: ticker, call: ./tasks.ts#fetch, args: { symbol: "\${{ row }}" } }
    store: { task_group_name: ticker, call: ./tasks.py#store, args: { bars: +fetch } }
    report: { call: ./tasks.ts#report, args: { stored: +store, lanes: +ticker } }
`,
  "dags/tasks.ts": `
export const list = () => ["AAPL", "NA", "ON"];
export function fetch({ symbol }: { symbol: string }) {
  console.log("fetching", symbol);
  if (symbol.length < 3) throw new Error(\`no bars for \${symbol}\`);
  return [symbol];
}
export const report = ({ stored, lanes }) => ({ stored, states: lanes.map((lane) => lane.state) });
`,
  "dags/tasks.py": "def store(bars):\n    return bars[0].lower()\n",
};

test("a green run still names its failures; after a fix, retry runs only those", async () => {
  const project = cliProject(PRICES);
  const first = await project.run("run", "prices");
  expect(first.status).toBe(0);
  expect(first.stdout).toMatch(/^prices {2}success/);
  expect(first.stdout).toMatch(/failed ticker\.fetch \(2\): .*no bars for <key>.*\n +NA, ON\n/);
  expect(first.stderr).toMatch(/ticker\.store \[AAPL\] success/);
  expect(first.stderr).not.toContain("\x1b");

  const log = await project.run("logs", "prices", "fetch", "--key", "NA");
  expect(log.stdout).toMatch(/^fetching NA\nError: no bars for NA\n.*tasks\.ts:5/);

  project.write({ "dags/tasks.ts": PRICES["dags/tasks.ts"].replace("< 3", "< 1") });
  const { json } = await project.run("retry", "prices", "--json");
  const tries = Object.fromEntries(
    json.tasks.map(({ task_id, key = "", tries }) => [`${task_id} ${key}`.trim(), tries]),
  );
  expect(tries).toMatchObject({
    list: 1,
    "ticker.fetch AAPL": 1,
    "ticker.fetch NA": 2,
    "ticker.store NA": 1,
    report: 2,
  });
  expect(json.tasks.at(-1).return_value).toEqual({
    stored: ["aapl", "na", "on"],
    states: Array(3).fill("success"),
  });
  expect((await project.run("status", json.run_id, "--json")).json).toEqual(json);

  const nothing = await project.run("clear", "prices", "--key", "MSFT");
  expect(nothing).toMatchObject({ status: 2, stderr: expect.stringContaining("nothing was cleared") });
});

test("a glob runs a fleet; a broken row or file is reported, and the rest still run", async () => {
  const project = cliProject({
    "dags/fleet.yml": `
t_\${{ row.name }}:
  for_each: { rows: rows.csv, key: name, columns: { name: string, n: integer, note: string } }
  tasks:
    say: { run: "echo \${{ row.note }}" }
`,
    "dags/rows.csv": "name,n,note\na,1,$(touch hacked); {{ ds }}\nbad,x,y\nc,3,it's\n",
    "dags/broken.yml": "x: [unclosed\n",
  });
  const { status, json, stderr } = await project.run("run", "t_*", "--json");
  expect(json.map((run) => [run.dag_id, run.tasks[0].return_value])).toEqual([
    ["t_a", "$(touch hacked); {{ ds }}"],
    ["t_c", "it's"],
  ]);
  expect(stderr).toMatch(/rows\.csv:3/);
  expect(stderr).toMatch(/broken\.yml:1/);
  expect(status).toBe(1);
  expect(existsSync(project.path("hacked"))).toBe(false);
});

test.each([
  [["run", "pricse"], 'Did you mean "prices"?'],
  [["run", "prices", "--conf", "{a"], "--conf is not valid JSON"],
  [["run", "prices", "--logical-date", "03/04/2026"], "--logical-date must be"],
  [["status"], "nothing has run yet"],
])("%j cannot start, and says why", async (args, message) => {
  const { status, stderr } = await cliProject(PRICES).run(...args);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(message) });
  expect(stderr).not.toMatch(/\n\s+at /);
});

const HANGING = {
  "dags/hang.yml": `
hang:
  tasks:
    shell: { run: "test -e go && exit; sleep 600 & echo $! > shell.pid; wait" }
    python: { call: ./hang.py#hang }
    node: { call: ./hang.js#hang }
    after: { run: "true", dependencies: [shell, python, node] }
`,
  "dags/hang.py": `
import os, pathlib
def hang():
    pathlib.Path("python.pid").write_text(f"{os.getpid()}\\n")
    while not os.path.exists("go"): pass
`,
  "dags/hang.js": `
import { existsSync, writeFileSync } from "node:fs";
export function hang() {
  writeFileSync("node.pid", process.pid + "\\n");
  while (!existsSync("go"));
}
`,
};

test.each([
  ["SIGINT", "failed"],
  ["SIGKILL", "running"],
])("%s leaves no orphan, and retry finishes the run", async (signal, state) => {
  const project = cliProject(HANGING);
  const running = project.start("run", "hang");
  const pidOf = (name) => Number(/^(\d+)\n/.exec(project.read(`${name}.pid`))[1]);
  const pids = await vi.waitFor(() => ["shell", "python", "node"].map(pidOf), WAIT);
  running.child.kill(signal);
  await running.ended;
  if (signal === "SIGINT") expect(pids.filter(isAlive)).toEqual([]);
  await vi.waitFor(() => expect(pids.filter(isAlive)).toEqual([]), WAIT);
  expect((await project.run("status", "--json")).json.state).toBe(state);
  project.write({ go: "" });
  expect((await project.run("retry", "hang", "--json")).json.state).toBe("success");
});

test("a rate limit of 50/s shared by three DAGs is never exceeded, as a server counts it", async () => {
  const arrivals = [];
  const server = createServer((_, response) => {
    arrivals.push(performance.now());
    response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const project = cliProject({
    "dagfleet.config.yml": "rate_limits: { api: 50/s }",
    "dags/calls.yml": `
calls_\${{ row }}:
  for_each: { rows: [a, b, c] }
  max_active_tasks: 3
  tasks:
    list: { call: ./calls.ts#list }
    get: { call: ./calls.ts#get, rate_limit: api, for_each: { rows: +list, as: item } }
`,
    "dags/calls.ts": `
export const list = () => [...Array(70).keys()];
export const get = async () => (await fetch("http://127.0.0.1:${server.address().port}")).text();
`,
  });
  expect((await project.run("run", "calls_*")).status).toBe(0);
  expect(arrivals).toHaveLength(210);
  expect(Math.min(...arrivals.slice(50).map((time, index) => time - arrivals[index]))).toBeGreaterThan(1000);
});

test("an outer lane's key finds the logs of the lanes inside it", async () => {
  const project = cliProject({
    "dags/copy.yml": `
copy:
  task_groups:
    client: { for_each: { rows: [acme, zenith], as: client } }
  tasks:
    table: { task_group_name: client, for_each: { rows: [users] }, run: "echo \${{ client }} \${{ row }}" }
`,
  });
  await project.run("run", "copy");
  const { json } = await project.run("logs", "copy", "table", "--key", "acme", "--json");
  expect(json).toMatchObject([{ key: "acme/users", log: "acme users\n" }]);
});
