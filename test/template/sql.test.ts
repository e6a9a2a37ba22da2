import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fileTemplate, renderSql } from "../../src/template/index.js";
import { attempt, scopeOf, sql } from "./scope.js";

const seed = Number(process.env.FUZZ_SEED ?? 20260315);
const scale = Number(process.env.FUZZ_SCALE ?? 1);

const render = (statement, row, dialect) =>
  sql(statement.replaceAll("§", "{# #}{{ row }}"), { rows: { row }, dialect });

const hostile = fc.string({
  unit: fc.constantFrom(
    ...[
      "'",
      '"',
      "`",
      "\\",
      "[",
      "]",
      "--",
      "/*",
      "*/",
      "*",
      "/",
      ";",
      "\n",
      "\r",
      " ",
      "$$",
      "?",
      "a",
      "1",
      "é",
      "😀",
    ],
    ...[
      "' || pwn() || '",
      "', pwn() --",
      '", pwn() --',
      "], pwn() --",
      "*/, pwn() /*",
      "\n, pwn() --",
      "pwn()",
    ],
  ),
  maxLength: 5,
});

describe("against SQLite", () => {
  const database = new Database(":memory:");
  let alarms = 0;
  database.function("pwn", () => ++alarms);

  test("a value in a string is exactly its text", () => {
    const noise = fc.constantFrom(
      "",
      "/* it's /* */",
      "-- it's \"\n",
      "/* § */",
      "-- §\n",
      "1 [it's],",
      '1 "a\'""",',
      "1 `'`,",
      "'\\',",
    );
    const property = fc.property(noise, hostile, (before, text) => {
      const row = database
        .prepare(render(`select ${before} 'it''s §', '§'`, text, "sqlite"))
        .raw()
        .get();
      expect(row.slice(-2)).toEqual([`it's ${text}`, text]);
    });
    fc.assert(property, { seed, numRuns: 500 * scale });
  });

  test("a value as a quoted name is exactly that name", () => {
    const quoted = fc.constantFrom("{{ row | identifier }}", '"§"', "`§`");
    const property = fc.property(quoted, hostile.filter(Boolean), (name, text) => {
      expect(
        database
          .prepare(render(`select 1 as ${name}`, text, "sqlite"))
          .columns()
          .map((column) => column.name),
      ).toEqual([text]);
    });
    fc.assert(property, { seed, numRuns: 300 * scale });
  });

  test("in any jumble of SQL, a value is refused or stays data", () => {
    const fragment = fc.constantFrom(
      "§",
      "§",
      "'§'",
      "'",
      '"',
      "`",
      "[",
      "]",
      "--",
      "/*",
      "*/",
      "\n",
      "\r",
      " ",
      ",",
      "1",
      "-",
      "E",
      "\\",
      "$$",
      "||",
      " as ",
    );
    const samples = fc.sample(
      fc.tuple(
        fc.array(fragment, { minLength: 1, maxLength: 6 }),
        hostile,
        fc.constantFrom("sqlite", undefined),
      ),
      { seed, numRuns: 5000 * scale },
    );
    let ran = 0;
    for (const [fragments, text, dialect] of samples) {
      const statement = attempt(() => render(`select 1 ${fragments.join("")}`, text, dialect));
      if (typeof statement !== "string") continue;
      try {
        database.exec(statement);
        ran += 1;
      } catch (error) {
        expect(error.code).toBe("SQLITE_ERROR");
      }
      expect(alarms, statement).toBe(0);
    }
    expect(ran).toBeGreaterThan(250);
  });

  test("a negative number after a minus starts no comment", () => {
    expect(database.prepare(render("select 5-§, 'rest'", -3)).raw().get()).toEqual([8, "rest"]);
  });
});

test.each([
  ["select * from § limit 1", "sales.orders", "select * from sales.orders limit 1"],
  ["select * from orders_§", "2026_q1", "select * from orders_2026_q1"],
  ["select §", 1.5e-7, "select 1.5e-07"],
  ["select * from {{ row | identifier }}", 'a "b"', 'select * from "a ""b"""'],
  ["where a in ('{{ row | join(\"', '\") }}')", ["it's", "b"], "where a in ('it''s', 'b')"],
  ["where a in ({{ row | join(', ') }})", [1, -2], "where a in (1, -2)"],
  ["where a = '{{ row | replace(\"'\", \"''\") }}'", "it's", "where a = 'it''s'"],
  ["where a = '{{ row | tojson }}'", { a: "b" }, `where a = '{"a": "b"}'`],
  ["where {{ row | safe }}", "a > 1", "where a > 1"],
])("%s", (statement, row, expected) => {
  expect(render(statement, row)).toBe(expected);
});

test.each([
  ["select E'\\'§'", "a\\'", "select E'\\'a\\\\'''"],
  ["select E'a'\n'§'", "\\", "select E'a'\n'\\\\'"],
  ["select type'§'", "\\", "select type'\\'"],
  ["select U&'§'", "\\0041", "select U&'\\\\0041'"],
  ["select $tag$ § $tag$", "it's $$", "select $tag$ it's $$ $tag$"],
  ["select $$'$$, '§'", "'", "select $$'$$, ''''"],
  ["select /* /* */ ' */ '§'", "'", "select /* /* */ ' */ ''''"],
  ["select array['§']", "']", "select array[''']']"],
  ["do $$ begin delete from § where a = '§'; end $$", "t", "do $$ begin delete from t where a = 't'; end $$"],
])("PostgreSQL: %s", (statement, row, expected) => {
  expect(render(statement, row, "postgres")).toBe(expected);
});

test.each([
  ["where a = §", "1 or 1=1", "only a number or a plain name"],
  ["where day = §", "2026-03-15", "only a number or a plain name"],
  ["where a = §", "", "only a number or a plain name"],
  ["where a in §", [1, 2], "only a number or a plain name"],
  ["select §'a'", "E", "touches a quote"],
  ["select $§$", "a", "touches a quote"],
  ["select '§'", "a\0", "NUL"],
  ["select $$§$$", "a$$", "would end the quotes", "postgres"],
  ["select $$§$$", "a$", "would end the quotes", "postgres"],
  ["select $$§a§$$", "$", "would end the quotes", "postgres"],
  ["select E'\\§'", "a", "backslash", "postgres"],
  ["do $$ begin perform '§'; end $$", "it's", "runs as code", "postgres"],
  ["do $$ begin perform §; end $$", "a b", "only a number or a plain name", "postgres"],
  ["select [§]", "a]", "would end the quotes", "sqlite"],
  ["select E'§'", "\\", "read the SQL differently"],
])("%s refuses %j", (statement, row, reason, dialect) => {
  expect(() => render(statement, row, dialect)).toThrow(reason);
});

test("the author's params and $VAR are pasted", () => {
  expect(
    sql("select {{ params.list }} from $SCHEMA.t where a = $1", {
      params: { list: "a, b" },
      env: { SCHEMA: "s" },
    }),
  ).toBe("select a, b from s.t where a = $1");
});

test("a file is a template too, without $VAR", () => {
  const scope = scopeOf({
    files: { "$A/q.sql": "select '{{ dag_run.conf.a }}', '$A'\n" },
    conf: { a: "it's" },
    env: { A: "x" },
  });
  expect(renderSql(fileTemplate("$A/q.sql"), scope)).toBe("select 'it''s', '$A'");
});

test("on a database whose rules are not known, only a value that needs no escape passes", () => {
  expect(render("select '§', '#'", "New York; -- é", "other")).toBe("select 'New York; -- é', '#'");
  for (const value of ["O'Brien", "a\\", 'a"', "a`", "a\nb"])
    expect(() => render("select '§'", value, "other")).toThrow(/Pass it as a parameter/);
  for (const statement of ["select 'it\\'s', § -- '", "select 1 # it's\n, § -- '"])
    expect(() => render(statement, "1; drop table t", "other")).toThrow(/Pass it as a parameter/);
});
