import Database from "better-sqlite3";
import { afterAll, expect, test } from "vitest";
import { ROUTES } from "../../src/server/contract/index.js";
import { cliProject } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { startPostgres } from "../support/services.js";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

const FILES = {
  "dags/rows.csv": "name\nb\nA\nc\n",
  "dags/fleet.yml": `
row_\${{ row.name }}:
  for_each: { rows: rows.csv, key: name }
  tasks:
    Work: { run: "echo {{ var.value.greeting }}; head -c 2500000 /dev/zero | tr '\\\\0' x | fold -w 99", outlets: ["s3://b/k"] }
    check: { task_group_name: each, run: "test \${{ item.k }} = b", retries: 1, retry_delay: 0 }
  task_groups:
    each:
      for_each: { rows: [{ k: b }, { k: A }], key: k, as: item }
`,
};

/** The answer of every route that only reads what is stored. */
async function allAnswers(server, run_id) {
  const { version } = (await server.get("/dags/row_A")).json;
  const params = { run_id, version, dag_id: "row_A", fleet_id: "row_${{ row.name }}", group_id: "each" };
  Object.assign(params, { task_id: "each.check", map_index: 1 });
  const answers = {};
  for (const [name, { method, path }] of Object.entries(ROUTES)) {
    if (method !== "get" || ["streamEvents", "getSystem", "listWorkers"].includes(name)) continue;
    const { status, text } = await server.get(
      path.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(params[key])),
    );
    expect(status, `${path}: ${text}`).toBeOneOf(name === "getOutput" ? [200, 404] : [200]);
    answers[name] = [status, text.replace(/"(now|since)":"[^"]*"/g, "")];
  }
  return answers;
}

test("db copy moves a history whole, and it reads, grows and is pruned as before", async () => {
  const db = await postgres.newDatabase();
  const project = cliProject(FILES);
  const copy = async () => project.run("db", "copy", "--db", db, "--json");
  expect((await copy()).stderr).toContain("there is no database");
  await project.run("variables", "set", "greeting", "hello");
  const before = await startServer(project);
  expect((await before.get("/config")).json.diagnostics).toEqual([]);
  const ids = [];
  for (const dag of ["row_b", "row_A", "row_A"])
    ids.push((await before.post(`/dags/${dag}/runs`)).json.run_id);
  for (const id of ids) await before.runEnded(id);
  const expected = await allAnswers(before, ids[1]);
  const log = (await project.run("logs", ids[1], "Work")).stdout;
  expect((await copy()).stderr).toContain("a server is using");
  await before.stop();

  const sqlite = new Database(project.path(".dagfleet/dagfleet.db"));
  sqlite.exec("update sqlite_sequence set seq = 500 where name = 'asset_events'");
  sqlite.exec("insert into variables values ('z', 'z'), ('zz', 'z')");
  await project.run("runs", "--db", db);
  await postgres.query("alter table variables add constraint breaks check (name <> 'zz')", [], db);
  expect((await copy()).stderr).toContain('violates check constraint "breaks"');
  expect(await postgres.query("select from runs union all select from dags", [], db)).toEqual([]);
  sqlite.exec("delete from variables where value = 'z'");

  const copied = await copy();
  expect(copied.stderr).toContain("set DAGFLEET_SECRET_KEY to the text in");
  const tables = sqlite.prepare(
    "select name from sqlite_schema where type = 'table' and name not like 'sqlite%'",
  );
  for (const table of tables
    .pluck()
    .all()
    .filter((name) => name !== "run_files")) {
    const [{ count }] = await postgres.query(`select count(*)::integer from ${table}`, [], db);
    expect([table, count]).toEqual([table, sqlite.prepare(`select count(*) from ${table}`).pluck().get()]);
  }
  sqlite.close();
  expect((await copy()).stderr).toContain("already holds data");

  const DAGFLEET_SECRET_KEY = project.read(".dagfleet/secret.key");
  const moved = project.withEnv({ DAGFLEET_DB: db, DAGFLEET_HOME: "another", DAGFLEET_SECRET_KEY });
  const after = await startServer(moved);
  expect(await allAnswers(after, ids[1])).toEqual(expected);
  expect(log.length).toBeGreaterThan(2_500_000);
  expect((await moved.run("logs", ids[1], "Work")).stdout === log).toBe(true);
  const { run_id: id } = (await after.post("/dags/row_A/runs")).json;
  await after.runEnded(id);
  expect((await moved.run("logs", id, "Work")).stdout).toContain("hello");
  expect(await postgres.query("select max(serial)::integer from asset_events", [], db)).toEqual([
    { max: 501 },
  ]);

  expect((await moved.run("db", "prune", "--older-than", "0.001s", "--json")).json.runs).toBe(2);
  const left = await postgres.query("select distinct run_id from run_files", [], db);
  expect(left.map(({ run_id }) => run_id).sort()).toEqual([ids[0], id].sort());
  expect((await moved.run("db", "backup", "copy")).stderr).toContain("with pg_dump");
});

test("a missing or wrong key is named, and nothing is stored under it", async () => {
  const project = cliProject({ ...FILES, "dagfleet.config.yml": `db: ${await postgres.newDatabase()}\n` });
  const withKey = (DAGFLEET_SECRET_KEY) => project.withEnv({ DAGFLEET_SECRET_KEY });
  expect((await project.run("variables", "set", "a", "1")).stderr).toContain(
    "DAGFLEET_SECRET_KEY is not set",
  );
  expect((await withKey("right").run("variables", "set", "a", "1")).status).toBe(0);
  for (const args of [
    ["variables", "set", "b", "2"],
    ["serve", "--port", "0"],
  ])
    expect((await withKey("wrong").run(...args)).stderr).toContain(
      "Every machine needs the same DAGFLEET_SECRET_KEY",
    );
});

test("a URL that does not work gets one line, with no password in it", async () => {
  const project = cliProject(FILES);
  const at = `127.0.0.1:${postgres.port}`;
  await postgres.query("create database latin template template0 encoding 'LATIN1'");
  const cases = [
    [`postgres://test:hunter2@${at}/postgres`, /cannot connect to postgres:\/\/test@.*authentication failed/],
    [`postgresql+psycopg2://test@${at}/postgres?password=hunter2`, /authentication failed/],
    [`${postgres.url}_missing`, /"postgres_missing" does not exist/],
    [`${postgres.url}?sslmode=verify-full`, /does not support SSL/],
    [postgres.url.replace(/postgres$/, "latin"), /needs a database in UTF8/],
    [`postgres://test:12/hunter2@${at}/postgres`, /write \/ as %2F/],
    [`postgres://test:hunter2#@${at}/postgres`, /write \/ as %2F/],
    ["host=127.0.0.1 password=hunter2", /db must be a URL/],
  ];
  for (const [url, message] of cases) {
    const { status, stderr } = await project.run("runs", "--db", url);
    expect([status, stderr.split("\n")]).toEqual([2, [expect.stringMatching(message), ""]]);
    expect(stderr).not.toMatch(new RegExp(`hunter2|${postgres.password}`));
  }
  project.write({ "dagfleet.config.yml": `database: postgres://test:hunter2@${at}\ndb: password=hunter2\n` });
  const { stderr } = await project.run("runs");
  expect([/dagfleet.config.yml:2/.test(stderr), stderr.includes("hunter2")]).toEqual([true, false]);
});
