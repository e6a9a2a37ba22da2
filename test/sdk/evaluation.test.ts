import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.js";
import { compileIn, dagFile } from "./support.js";

const good = (id) => dagFile`export default dag("${id}", () => shell("a", "true"));`;

test("each way in which a file can fail has its line, and hurts no other file", async () => {
  const folder = scratchFolder({
    "dags/good.dag.ts": good("good"),
    "dags/plain.yml": "plain: { tasks: { a: { run: 'true' } } }",
    "dags/empty.dag.ts": "",
    "dags/exit.dag.ts": "\n\nprocess.exit(0);",
    "dags/killed.dag.mjs": "\nawait 0;\nprocess.kill(process.pid, 'SIGKILL');",
    "dags/missing.dag.ts": "\nimport './nowhere.ts';",
    "dags/named.dag.ts": "\n\nimport { tsk } from 'dagfleet';\ntsk();",
    "dags/never.dag.ts": "await 1;\nawait new Promise(() => {});",
    "dags/noise.dag.ts": `\nfor (let i = 0; i < 1e4; i++) console.log('{"type":"failed"}');\n${good("noise")}`,
    "dags/rejects.dag.ts": `${good("rejects")}\nPromise.reject(new RangeError("late"));`,
    "dags/wide.dag.ts": Buffer.from(`\ufeff${good("wide")}`, "utf16le"),
    "dags/syntax.dag.ts": "import './lib/syntax.ts';",
    "dags/lib/syntax.ts": "\n\nconst a: = 1;",
    "dags/throws.dag.ts": "import { read } from './lib/throws.ts';\nread();",
    "dags/lib/throws.ts": "interface A {}\nexport function read() {\n  JSON.parse('{');\n}",
  });
  const { ids, faults, failures } = await compileIn(folder);

  expect(ids).toEqual(["plain", "good", "noise"]);
  expect(faults).toEqual([
    "empty.dag.ts:1 error: This file exports no DAG.",
    "exit.dag.ts:3 error: process.exit() is called while this file is evaluated.",
    expect.stringMatching(
      /^killed.dag.mjs:2 error: The process that evaluates this file was killed by SIGKILL/,
    ),
    'lib/syntax.ts:3 error: Unexpected "=".',
    expect.stringMatching(/^lib\/throws.ts:3 error: SyntaxError: .*JSON/),
    'missing.dag.ts:2 error: Could not resolve "./nowhere.ts".',
    expect.stringMatching(/^named.dag.ts:3 error: .* does not provide an export named 'tsk'/),
    "never.dag.ts:2 error: This waits for something that will never come.",
    'noise.dag.ts:2 warning: This prints "{\\"type\\":\\"failed\\"}".',
    "rejects.dag.ts:2 error: RangeError: late",
    "wide.dag.ts:1 error: Cannot read this file: it is not saved as UTF-8.",
  ]);
  const broken = [
    "empty",
    "exit",
    "killed",
    "missing",
    "named",
    "never",
    "rejects",
    "syntax",
    "throws",
    "wide",
  ];
  expect(failures).toEqual(broken.map((name) => ({ file: expect.stringContaining(`/${name}.dag.`) })));
});

test("a file that hangs is stopped with all that it started, at its line, and is not waited for twice", async () => {
  const folder = scratchFolder({
    "dags/loop.dag.ts": "let n: number = 0;\n\nwhile (n >= 0) n = Math.abs(n);",
    "dags/timer.dag.ts": "\nawait new Promise((done) => setTimeout(done, 1e9));",
    "dags/child.dag.ts": `import { execSync } from "node:child_process";
      execSync("echo $$ >> pids; exec sleep 1000", { cwd: import.meta.dirname });`,
  });
  const options = { limits: { dag_file_seconds: 1 } };
  const { faults } = await compileIn(folder, options);

  const message =
    "error: Evaluating this file took too many seconds, past the limit of 1 (setting limits.dag_file_seconds). It had got to here.";
  expect(faults).toEqual(
    ["child.dag.ts:2", "loop.dag.ts:3", "timer.dag.ts:2"].map((at) => `${at} ${message}`),
  );
  const pids = () => readFileSync(join(folder, "dags/pids"), "utf8");
  const first = pids();
  const stat = `/proc/${first.trim()}/stat`;
  expect(existsSync(stat) ? readFileSync(stat, "utf8") : ") Z").toContain(") Z");
  expect((await compileIn(folder, options)).faults).toEqual(faults);
  expect(pids()).toBe(first);
});

test("a fault in one DAG is at the line of its builder, and spares the other DAGs of the file", async () => {
  const folder = scratchFolder({
    "dags/a.dag.ts": dagFile`
      let stray, strayRow;
      export const fine = dag("fine", () => { stray = shell("a", "true"); });
      export const all = [
        dag("cron", { schedule: "61 * * * *" }, () => shell("a", "true")),
        dag("slip", () => {
          shell("a", "true", { retrys: 1 });
          shell("b", "true", { retries: -1 });
          shell("b", "true");
        }),
        dag("throws", () => { null.field; }),
        dag("foreign", () => shell("a", sh«echo #{stray}»)),
        dag("untagged", () => shell("b", «echo #{shell("a", "true")}»)),
        dag("async", async () => { await 0; shell("a", "true"); }),
        dag("unexpanded", () => { mapped("a", () => 1); }),
        dag("leak", () => { forEach("g", { rows: [1] }, () => { stray = shell("a", "true"); }); task("b", () => 1, { args: { stray } }); }),
        dag("row", () => { forEach("g", { rows: [1] }, (row) => { strayRow = row; shell("a", "true"); }); shell("b", sh«ls #{strayRow}»); }),
        dag("hidden", () => forEach("g", { rows: [1] }, (a) => forEach({ rows: [2], as: "row" }, () => shell("a", sh«ls #{a}»)))),
        dag("where", () => forEach({ rows: [1], where: () => true }, () => shell("a", "true"))),
        dag("two", () => forEach({ rows: [1] }, () => [shell("a", "true"), shell("b", "true")])),
        dag("setting", () => shell("b", "true", { pool: shell("a", "true") })),
        dag("listed", () => forEach({ rows: [env("A")] }, () => shell("b", "true"))),
        dag("function", () => task("a", () => 1, { args: { f() {} } })),
        dag("eval", () => shell("a", sh«eval #{"a; b"}»)),
        dag("program", () => forEach({ rows: ["ls"] }, (row) => shell("a", sh«#{row} -l»))),
        dag("table", () => forEach({ rows: "none.csv" }, () => shell("a", "true"))),
      ];
      dag("forgotten", () => {});
      export const reserved = dag("Default", () => shell("a", "true"));
      export const twins = [1, 2].map((n) => fleet({ rows: [n] }, (row) => dag(text«t#{row}», () => shell("a", "true"))));`,
  });
  const { ids, faults, failures } = await compileIn(folder);

  expect(ids).toEqual(["fine"]);
  const expected = [
    [5, "61"],
    [7, '"retrys" is not a key of a run task. Did you mean "retries"?'],
    [8, '"retries" must be a whole number, 0 or more'],
    [9, 'Two tasks or groups are named "b", on lines 8 and 9.'],
    [11, "TypeError: Cannot read properties of null"],
    [12, 'The output of "a" belongs to another DAG.'],
    [13, "has no value while the DAG is built. Put it into text with"],
    [14, "This body cannot be async."],
    [15, 'The task "a" needs .expand() or .expandKwargs().'],
    [16, 'The output of "g.a" is used outside its lanes.'],
    [17, "row is used outside its lanes."],
    [18, "row is hidden here by an inner row"],
    [19, '"where" must return a column or an expr'],
    [20, "takes exactly one task"],
    [21, "is known only in a run"],
    [22, "must be plain data"],
    [23, "A function is not data"],
    [24, "A value in this command stands"],
    [25, "can read only enum columns"],
    [26, "does not exist"],
    [28, 'The DAG "forgotten" is not exported.'],
    [29, 'A DAG cannot be named "Default"'],
    [30, "Two fleets in this file have the id template t{row}."],
  ];
  expect(faults.map((fault) => fault.split(" error: "))).toEqual(
    expected.map(([line, words]) => [`a.dag.ts:${line}`, expect.stringContaining(words)]),
  );
  expect(failures.filter(({ dagId }) => dagId !== undefined)).toHaveLength(20);
});

test("task code is not run by compiling, and is still named by its own file", async () => {
  const explodes = 'throw new Error("imported");\n';
  const folder = scratchFolder({
    "dags/a.dag.ts": dagFile`
      import { fetch as get } from "./lib/tasks.js";
      import * as more from "./lib/more";
      import { client } from "./lib/client.ts";
      import driver from "not-installed";
      import { wrapped, load } from "./lib/needed.ts";
      import { shared } from "./b.dag.ts";
      const connect = () => driver.connect(client);
      function query() { return connect(); }
      export function exported() { return client; }
      export default dag("a", { onFailureCallback: () => client.alert() }, () => {
        for (const [id, call] of Object.entries({ wrapped, shared })) task(id, call);
        task("get", get);
        task("more", more.run);
        task("load", load);
        group("g", () => task("query", query));
        task("exported", exported);
      });`,
    "dags/b.dag.ts": `${good("b")} export const shared = () => 1;`,
    "dags/lib/tasks.ts": `${explodes}export async function fetch() {}`,
    "dags/lib/more.ts": `${explodes}const run = () => {}; export { run };`,
    "dags/lib/client.ts": `${explodes}export const client = {};`,
    "dags/lib/needed.ts": dagFile`export const wrapped = ((f) => f)(() => 1); export const load = python("./t.py#load");`,
  });
  symlinkSync(join(folder, "dags"), join(folder, "link"));
  const { byId, ids, faults } = await compileIn(folder, { dags: join(folder, "link") });

  expect(faults).toEqual([]);
  expect(ids).toEqual(["a", "b"]);
  expect(byId.a.tasks.map(({ callable }) => `${callable.file}#${callable.name}`)).toEqual([
    "lib/needed.ts#wrapped",
    "b.dag.ts#shared",
    "lib/tasks.ts#fetch",
    "lib/more.ts#run",
    "lib/t.py#load",
    "a.dag.ts#a/g.query",
    "a.dag.ts#exported",
  ]);
  expect(byId.a.callbacks.failure[0].callable.name).toBe("a/:on_failure_callback");
});

test("a folder with no such file makes no state", async () => {
  const folder = scratchFolder({ "dags/a.yml": "a: { tasks: { a: { run: 'true' } } }", "dags/tasks.ts": "" });
  expect((await compileIn(folder)).ids).toEqual(["a"]);
  expect(existsSync(join(folder, "state"))).toBe(false);
});
