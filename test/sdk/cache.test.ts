import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/scratch-folder.js";
import { compileIn, dagFile } from "./support.js";

const COUNTS = `import fs from "node:fs"; fs.appendFileSync(new URL("../count", import.meta.url), "x");`;

/** `compile` also says whether the file was evaluated. */
function countingProject(files) {
  const folder = scratchFolder({ ...files, count: "" });
  const compile = async (env) => {
    writeFileSync(join(folder, "count"), "");
    const project = await compileIn(folder, { env });
    return { ...project, evaluations: readFileSync(join(folder, "count"), "utf8").length };
  };
  return { folder, compile, write: (more) => writeFiles(folder, more) };
}

test("a file is evaluated again when, and only when, something that it read has changed", async () => {
  const { folder, compile, write } = countingProject({
    "dags/a.dag.ts": dagFile`${COUNTS}
      import { readFile } from "node:fs/promises";
      import { name } from "./name";
      const here = (path) => new URL(path, import.meta.url);
      const tags = [
        name,
        await readFile(here("tag.txt"), "utf8"),
        fs.readdirSync(here("sql")).join(),
        String(fs.existsSync(here("flag"))),
        process.env.STAGE ?? "none",
      ];
      process.env.SECRET;
      export default dag("a", { tags }, () => shell("a", "true"));`,
    "dags/name.js": 'export const name = "js";',
    "dags/tag.txt": "one",
    "dags/sql/a.sql": "",
  });
  let env = { SECRET: "hunter2" };
  const after = async (files, more) => {
    write(files);
    env = { ...env, ...more };
    const { evaluations, byId } = await compile(env);
    return [evaluations, byId.a.tags.join(" ")];
  };

  expect(await after({})).toEqual([1, "js one a.sql false none"]);
  const unread = { "dags/tag.txt": "one", "dags/sql/a.sql": "select", "dags/other.ts": "" };
  expect(await after(unread, { OTHER: "1" })).toEqual([0, "js one a.sql false none"]);
  expect(await after({ "dags/name.ts": 'export const name = "ts";' })).toEqual([
    1,
    "ts one a.sql false none",
  ]);
  expect(await after({ "dags/name.ts": 'export const name = "TS";' })).toEqual([
    1,
    "TS one a.sql false none",
  ]);
  expect(await after({ "dags/tag.txt": "two" })).toEqual([1, "TS two a.sql false none"]);
  expect(await after({ "dags/sql/b.sql": "" })).toEqual([1, "TS two a.sql,b.sql false none"]);
  expect(await after({ "dags/flag": "" })).toEqual([1, "TS two a.sql,b.sql true none"]);
  expect(await after({}, { STAGE: "live" })).toEqual([1, "TS two a.sql,b.sql true live"]);

  const { evaluations, files } = await compile(env);
  expect(evaluations).toBe(0);
  const watched = ["name.ts", "tag.txt", "sql", "flag"].map((name) => join(folder, "dags", name));
  expect(files[0].reads).toEqual(expect.arrayContaining(watched));
  const [cache] = readdirSync(join(folder, "state/evaluations")).map((name) => `state/evaluations/${name}`);
  expect(readFileSync(join(folder, cache), "utf8")).not.toContain("hunter2");
  expect(await after({ [cache]: "{ damaged" })).toEqual([1, "TS two a.sql,b.sql true live"]);
});

test("a file that asks another process is never taken from the cache", async () => {
  const { compile, write } = countingProject({
    "dags/a.dag.ts": dagFile`
      import { execFileSync } from "node:child_process";
      export default dag(String(execFileSync("cat", ["id"], { cwd: import.meta.dirname })), () => {});`,
    "dags/id": "first",
  });
  expect((await compile()).ids).toEqual(["first"]);
  write({ "dags/id": "second" });
  expect((await compile()).ids).toEqual(["second"]);
});

test("a schema judges each row at its line, and only new rows make the file run again", async () => {
  const header = "Symbol;Days;since;on;note\n";
  const { compile, write } = countingProject({
    "dags/a.dag.ts": dagFile`${COUNTS}
      import { z } from "zod";
      const schema = z
        .object({
          symbol: z.string().toUpperCase().max(4),
          days: z.int().min(1).default(7),
          since: z.date().optional(),
          on: z.boolean().default(true),
        })
        .refine((row) => row.symbol !== "NO", "is delisted")
        .transform((row) => ({ ...row, table: row.symbol === "BOOM" ? null.table : «t_#{row.symbol}» }));
      export default fleet({ rows: "t.csv", key: "symbol", schema, where: (row) => row.on }, (row) =>
        dag(row.table, () => task("a", () => 1, { args: { days: row.days } })));`,
    "dags/t.csv": `${header}aapl;;31.12.2025;;hello\nlonger;2;;;\nmsft;0;;;\nno;1;;;\nibm;many;;;\nboom;;;;\noff;0;;no;\nge;3;;;\nGE;4;;;\n`,
  });
  const first = await compile();

  expect(first.evaluations).toBe(1);
  expect(first.faults).toEqual([
    expect.stringMatching(/^t.csv:3 error: Bad row: column "symbol" is "longer": Too big/),
    expect.stringMatching(/^t.csv:4 error: Bad row: column "days" is "0": Too small/),
    "t.csv:5 error: Bad row: is delisted.",
    expect.stringMatching(/^t.csv:6 error: Bad row: column "days": "many"/),
    expect.stringMatching(/^t.csv:7 error: Bad row: Cannot read properties of null/),
    't.csv:10 error: Duplicate key "GE", in lines 9 and 10.',
  ]);
  expect(first.ids).toEqual(["t_AAPL", "t_GE"]);
  const since = { $: "datetime", v: "2025-12-31T00:00:00.000+00:00" };
  const row = { symbol: "AAPL", days: 7, since, on: true, note: "hello", table: "t_AAPL" };
  expect(first.byId.t_AAPL.fleet).toMatchObject({ key: "AAPL", row });
  expect(await compile()).toMatchObject({ evaluations: 0, faults: first.faults, byId: first.byId });

  write({ "dags/t.csv": `${header}ge;3;;;\nmsft;0;;;\n` });
  const fewer = { evaluations: 0, ids: ["t_GE"], faults: [expect.stringMatching(/^t.csv:3 /)] };
  expect(await compile()).toMatchObject(fewer);
  write({ "dags/t.csv": `${header}ge;3;;;\nmsft;1;;;\n` });
  expect(await compile()).toMatchObject({ evaluations: 1, ids: ["t_GE", "t_MSFT"], faults: [] });
});
