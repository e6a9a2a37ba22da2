import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { changesIn, writeExport } from "../../src/export/index.js";
import { cliProject } from "../support/cli.js";
import { scratchFolder, writeFiles } from "../support/scratch-folder.js";

const filesOf = (texts) => new Map(Object.entries(texts).map(([name, content]) => [name, { content }]));
const write = (folder, texts) => writeExport(folder, filesOf(texts), changesIn(folder, filesOf(texts)));
const listed = (folder) => readdirSync(folder, { recursive: true }).sort();

test("only files of an earlier export are deleted or changed", () => {
  const folder = scratchFolder({ "theirs.py": "theirs" });
  write(folder, { "a.py": "a", "lib/b.py": "b" });
  write(folder, { "a.py": "new" });
  expect(listed(folder)).toEqual([".dagfleet-export", "a.py", "theirs.py"]);
  expect(() => write(folder, { "theirs.py": "ours" })).toThrow(/theirs.py is in the way/);
  expect(readFileSync(path.join(folder, "theirs.py"), "utf8")).toBe("theirs");
});

test("an edited list cannot delete outside the folder", () => {
  const folder = scratchFolder({ "kept.txt": "", "out/.dagfleet-export": "../kept.txt\n" });
  write(path.join(folder, "out"), { "a.py": "a" });
  expect(existsSync(path.join(folder, "kept.txt"))).toBe(true);
});

test("a write that fails half way leaves the folder as it was", () => {
  const folder = scratchFolder();
  write(folder, { "a.py": "a", "gone.py": "gone" });
  const next = filesOf({ "a.py": "new", "first/b.py": "b", "second/c.py": "c" });
  const changes = changesIn(folder, next);
  writeFiles(folder, { second: "a file where a folder must go" });
  expect(() => writeExport(folder, next, changes)).toThrow(/left as it was/);
  rmSync(path.join(folder, "second"));
  expect(listed(folder)).toEqual([".dagfleet-export", "a.py", "gone.py"]);
  expect(changesIn(folder, filesOf({ "a.py": "a", "gone.py": "gone" }))).toEqual({
    added: [],
    changed: [],
    removed: [],
  });
});

test("the command exports, finds a stale folder, and writes nothing after an error", async () => {
  const dag = (id, more = "") => `${id}: {tasks: {t: {run: x${more}}}}\n`;
  const project = cliProject({ "dags/a.yml": dag("a") + dag("b") });
  const run = (...more) => project.run("export", "airflow", "--out", "out", ...more);
  expect(await run()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Exported 2 DAGs for Airflow 3 to out/),
  });

  project.write({ "dags/a.yml": dag("a", ", rate_limit: 1/s") });
  expect(await run()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/a.yml:1:\d+: error: Airflow has no rate limits/),
  });
  const stale = await run("--check", "--json", "--drop", "rate-limits");
  expect([stale.status, stale.json.removed, stale.json.written]).toEqual([1, ["dag_b.py"], false]);
  expect(existsSync(project.path("out/dag_b.py"))).toBe(true);
});
