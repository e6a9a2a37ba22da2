import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { bind, splitScript } from "../../src/operators/clients/sql-script.js";
import { loadDags } from "../../src/testing/index.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { NASTY, runTasks } from "./support.js";

const sql = (text, more) => ({ operator: "sql", conn_id: "db", sql: text, ...more });

function database(script = "") {
  const file = join(scratchFolder(), "data.db");
  const db = new Sqlite(file).exec(script);
  return {
    connections: { db: `sqlite://${file}`, sqlite_default: `sqlite://${file}` },
    rows: (text) => db.prepare(text).raw().all(),
  };
}

test("a row full of quotes stays text, in a template, a file and every style of parameter", async () => {
  const { connections, rows } = database("create table t (how, name)");
  const name = "${{ row.name }}";
  const run = await runTasks(
    {
      inline: sql(`insert into t values ('inline', '${name}')`),
      both: sql(`insert into t values (?, '${name}')`, { parameters: ["both"] }),
      file: sql("insert.sql"),
      marks: sql("insert into t values ('marks', ?)", { parameters: [name] }),
      percent: sql("insert into t values ('percent', %s)", { parameters: [name] }),
      colon: sql("insert into t values ('colon', :n)", { parameters: { n: name } }),
      old: {
        operator: "airflow.operators.sqlite_operator.SqliteOperator",
        sql: "insert into t values ('old', %(n)s)",
        parameters: { n: name },
      },
      bare: sql(`select * from ${name}`),
    },
    {
      row: { name: NASTY },
      connections,
      files: { "insert.sql": `\ufeffinsert into t values ('file', '${name}');\r\n` },
    },
  );
  expect(rows("select * from t order by how")).toEqual(
    ["both", "colon", "file", "inline", "marks", "old", "percent"].map((how) => [how, NASTY]),
  );
  expect(run.task("bare").error).toMatch(/outside quotes in SQL/);
});

test("rows are exact, lists give a result each, and a failure undoes all unless autocommit is on", async () => {
  const { connections, rows } = database("create table t (n)");
  const run = await runTasks(
    {
      exact: sql("select 9007199254740993, 1.0, x'00ff', null, typeof(?), typeof(?)", {
        parameters: [1, 1.5],
      }),
      python: { call: "./f.py#show", args: { rows: "+exact" } },
      list: sql(["create table u (n)", "insert into u values (1), (2)", "select n from u where n in :ns"], {
        parameters: { ns: [2, 3] },
      }),
      undone: sql("insert into t values ('undone'); select nothing"),
      kept: sql(["insert into t values ('kept')", "select missing"], { autocommit: true }),
      vacuum: sql("vacuum", { dependencies: ["list"] }),
      few: sql("select ?, ?", { parameters: [1] }),
      nowhere: sql("select 1", { conn_id: "nowhere" }),
    },
    { connections, files: { "f.py": "def show(rows):\n    return repr(rows)\n" } },
  );
  expect(run.task("python").result).toBe("[(9007199254740993, 1.0, b'\\x00\\xff', None, 'integer', 'real')]");
  expect(run.task("list").result).toEqual([null, null, [[2]]]);
  expect(run.task("undone").error).toMatch(/^In statement 2 of 2: /);
  expect(rows("select n from t")).toEqual([["kept"]]);
  expect(run.states.vacuum).toBe("success");
  expect(run.task("few").error).toBe("The SQL takes 2 parameters, and was given 1");
  expect(run.task("nowhere").error).toMatch(/no connection "nowhere"\. Set AIRFLOW_CONN_NOWHERE/);
});

test("a time-out ends an endless query, and the sensor waits for a true cell", async () => {
  const { connections } = database("create table t (n)");
  const sensor = (text, more) =>
    sql(text, { operator: "airflow.providers.common.sql.sensors.sql.SqlSensor", ...more });
  const run = await runTasks(
    {
      endless: sql("with recursive r(n) as (select 1 union all select n from r) select count(*) from r", {
        execution_timeout: 1,
      }),
      waits: sensor("select count(*) from t"),
      insert: sql("insert into t values (7)"),
      checks: sensor("select n from t", { success_check_lambda: "lambda n: n == 7" }),
      fails: sensor("select 7", { failure: "./f.ts#isSeven" }),
      empty: sensor("select 1 where 0", { fail_on_empty: true }),
      zero: sensor("select 0.0", { timeout: 0, soft_fail: true }),
    },
    { connections, files: { "f.ts": "export const isSeven = (cell) => cell === 7" } },
  );
  expect(run.task("endless").error).toBe("Timed out after 1 s");
  expect(run.states).toMatchObject({
    waits: "success",
    checks: "success",
    fails: "failed",
    empty: "failed",
    zero: "skipped",
  });
  expect(run.task("fails").error).toMatch(/failure function returned true/);
});

test.each([
  ["sqlite", "select ';' -- a;b\n; /* ; */ ; select [a;b], `c;d`", 2],
  [
    "sqlite",
    "create trigger g after insert on t begin select case 1 when 1 then 2 end; select 3; end; select 1",
    2,
  ],
  ["postgres", "do $x$ begin perform 1; end $x$; select e'\\';', $$;$$ /* /* ; */ ; */", 2],
  ["postgres", "create function f() returns int begin atomic select 1; select 2; end; select f()", 2],
  ["postgres", "create rule r as on insert to t do (select 1; select 2);", 1],
])("%s splits %s", (dialect, script, count) => {
  expect(splitScript(script, dialect)).toHaveLength(count);
});

test("casts, slices and jsonb's ? are no placeholders in PostgreSQL", () => {
  const text = (script, parameters) =>
    bind(splitScript(script, "postgres"), parameters, "postgres", (n) => `$${n}`)[0].text;
  expect(() => text("insert into t values ('%s')", [1])).toThrow("%s is inside quotes");
  expect(() => text("insert into t values ('day %(n)s')", { n: 1 })).toThrow("%(n)s is inside quotes");
  expect(text("select $1 like '%s', '%%(n)s'", [1])).toBe("select $1 like '%s', '%(n)s'");
  expect(text("select %s, '%%s', '%sale'", [1])).toBe("select $1, '%s', '%sale'");
  expect(text("select a::int, b[1:n], c ? 'k', :a, 5 %% 2", { a: 1, int: 2 })).toBe(
    "select a::int, b[1:n], c ? 'k', $1, 5 % 2",
  );
  expect(text("select c ? %s", ["k"])).toBe("select c ? $1");
  expect(text("select '%%', '%s'", undefined)).toBe("select '%%', '%s'");
});

test("Airflow's other classes are no slips of ours, and an argument that ours lacks needs the real class", async () => {
  const SQL = "airflow.providers.common.sql.operators.sql";
  const dagOf = (operator, more) => ({ tasks: { t: { operator, ...more } } });
  const query = { conn_id: "db", sql: "select 1", hook_params: { a: 1 } };
  const folder = scratchFolder({
    "dags.yml": JSON.stringify({
      check: dagOf(`${SQL}.SQLCheckOperator`),
      bucket: dagOf("airflow.providers.amazon.aws.operators.s3.S3CreateBucketOperator"),
      real: dagOf(`${SQL}.SQLExecuteQueryOperator`, query),
      short: dagOf("sql", query),
      slip: dagOf(`${SQL}.SqlExecuteQueryOperator`),
      "chosen_${{ row.c }}": {
        for_each: { rows: [{ c: "db" }] },
        ...dagOf("sql", { conn_id: "${{ row.c }}", sql: "select 1" }),
      },
    }),
  });
  const { dags, errors } = await loadDags(folder);
  expect(dags.map(({ tasks }) => tasks[0].operator.split(".").at(-1)).sort()).toEqual([
    "S3CreateBucketOperator",
    "SQLCheckOperator",
    "SQLExecuteQueryOperator",
  ]);
  expect(errors.map(({ message }) => message).join("\n")).toMatch(
    /no argument "hook_params".*Did you mean \S+SQLExecuteQueryOperator.*enum/s,
  );
});

test("a list too long to spread is refused, with a way to pass it that works", async () => {
  const query = (sql) => ({ operator: "sqlite", sql, parameters: ["+ids"] });
  const run = await runTasks(
    {
      ids: { call: "./f.ts#ids" },
      spread: query("select 1 in ?"),
      whole: query("select 1 IN (SELECT value FROM json_each(?))"),
    },
    {
      files: { "f.ts": "export const ids = () => Array.from({ length: 32_767 }, (_, n) => n);" },
      connections: { sqlite_default: '{"conn_type": "sqlite", "host": ":memory:"}' },
    },
  );
  expect(run.task("spread").error).toMatch(/32767 parameters, and the database takes 32766.*json_each/);
  expect(run.task("whole").result).toEqual([[1]]);
});
