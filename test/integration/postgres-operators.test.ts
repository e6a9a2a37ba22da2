import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { NASTY, runTasks } from "../operators/support.js";
import { startPostgres } from "../support/services.js";

let server: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

const sql = (text, more) => ({ operator: "sql", conn_id: "db", sql: text, ...more });
const run = (tasks, options) =>
  runTasks(tasks, { connections: { db: server.url, postgres_default: server.url }, ...options });

test("a row full of quotes stays text, as a value, a name and a parameter", async () => {
  await server.query("create table t (how text, name text)");
  const name = "${{ row.name }}";
  const ended = await run(
    {
      inline: sql(`insert into t values ('inline', '${name}')`),
      array: sql(`insert into t values ('array', (array['${name}'])[1])`),
      both: sql(`insert into t values (%s, '${name}')`, { parameters: ["both"] }),
      dollar: sql("insert into t values ($2, $1)", { parameters: [name, "dollar"] }),
      old: {
        operator: "airflow.providers.postgres.operators.postgres.PostgresOperator",
        sql: "insert into t values ('old', %(n)s)",
        parameters: { n: name },
      },
      table: sql("create table ${{ row.name | identifier }} (n int)"),
    },
    { row: { name: NASTY } },
  );
  expect(ended.tasks.filter(({ error }) => error)).toEqual([]);
  expect(await server.query("select * from t order by how")).toEqual(
    ["array", "both", "dollar", "inline", "old"].map((how) => ({ how, name: NASTY })),
  );
  expect(await server.query("select 1 from pg_tables where tablename = $1", [NASTY])).toHaveLength(1);
});

test("values reach Python exactly, and go back in unchanged", async () => {
  const cells = `9007199254740993, 1.10, 1.0::float8, true, null, '\\x00ff'::bytea, date '2026-03-15',
    timestamp '2026-03-15 01:02:03.0004', interval '-1 day 00:00:01.5', array[[1, null]], '{"n": 1.0}'::jsonb, 'infinity'::date`;
  const ended = await run(
    {
      read: sql(`select ${cells}`),
      show: { call: "./f.py#show", args: { rows: "+read" } },
      some: { call: "./f.py#some", args: { rows: "+read" } },
      back: sql("select %s, %s, %s, %s, %s, %s, %s, %s, %s", { parameters: "+some" }),
      again: { call: "./f.py#show", args: { rows: "+back" } },
      zoned: sql(
        "set timezone = 'Asia/Tokyo'; select timestamptz '2026-03-15 00:00Z', 2 in %s, 2 = any(%s)",
        { parameters: [[1, 2], [3]] },
      ),
    },
    {
      files: {
        "f.py": "def show(rows):\n    return repr(rows[0])\ndef some(rows):\n    return rows[0][:9]\n",
      },
    },
  );
  const rest =
    "True, None, b'\\x00\\xff', datetime.date(2026, 3, 15), datetime.datetime(2026, 3, 15, 1, 2, 3, 400), datetime.timedelta(days=-1, seconds=1, microseconds=500000)";
  expect(ended.task("show").result).toBe(
    `(9007199254740993, Decimal('1.10'), 1.0, ${rest}, [[1, None]], {'n': 1.0}, 'infinity')`,
  );
  expect(ended.task("again").result).toBe(`(9007199254740993, Decimal('1.10'), Decimal('1.0'), ${rest})`);
  expect(ended.task("zoned").result).toEqual([[new Date("2026-03-15T00:00Z"), true, false]]);
});

test("statements are one transaction unless autocommit is on, and a bad password is not shown", async () => {
  await server.query("create table kept (n int primary key)");
  const ended = await run(
    {
      undone: sql(["insert into kept values (1)", "insert into kept values (1)"]),
      kept: sql("insert into kept values (2); vacuum kept; select 1 / 0", { autocommit: true }),
      sensor: sql("select count(*) from kept", { operator: "sql_sensor" }),
      refused: sql("select 1", { conn_id: "bad" }),
      plain: sql("select 1", { conn_id: "tls" }),
    },
    {
      connections: {
        db: server.url,
        bad: server.url.replace(server.password, "not-the-one"),
        tls: `${server.url}?sslmode=require`,
      },
    },
  );
  expect(await server.query("select n from kept")).toEqual([{ n: 2 }]);
  expect(ended.task("undone").error).toMatch(/^In statement 2 of 2: duplicate key.*already exists/);
  expect(ended.states.sensor).toBe("success");
  expect(ended.task("refused").error).toBe('password authentication failed for user "test"');
  expect(ended.task("plain").error).toMatch(/does not support SSL/);
});

test("a time-out, or a result past the limit, stops the query on the server", async () => {
  const ended = await run(
    {
      sleeps: sql("select pg_sleep(600) as endless", { execution_timeout: 3 }),
      floods: sql("select generate_series(1, 10000000000) as endless"),
    },
    { files: { "dagfleet.config.yml": "limits: {output_bytes: 100 KB}" } },
  );
  expect(ended.task("sleeps").error).toBe("Timed out after 3 s");
  expect(ended.task("floods").error).toMatch(/too many bytes.*limits\.output_bytes/);
  const running = () => server.query("select 1 from pg_stat_activity where query like '% as end' || 'less'");
  await vi.waitFor(async () => expect(await running()).toEqual([]), 10_000);
});

test("more parameters than the protocol can count are refused, and ANY takes them", async () => {
  const ids = { call: "./f.ts#ids" };
  const ended = await run(
    {
      ids,
      spread: sql("select 1 in %s", { parameters: ["+ids"] }),
      whole: sql("select 1 = any(%s)", { parameters: ["+ids"] }),
    },
    { files: { "f.ts": "export const ids = () => Array.from({ length: 65_536 }, (_, n) => n);" } },
  );
  expect(ended.task("spread").error).toMatch(/has 65536 parameters, and the database takes 65535/);
  expect(ended.task("whole").result).toEqual([[true]]);
});
