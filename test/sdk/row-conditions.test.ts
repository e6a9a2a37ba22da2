import { join } from "node:path";
import { expect, test } from "vitest";
import { findRowCondition } from "../../src/compile/typescript/child/row-conditions.js";
import { readSyntax } from "../../src/compile/typescript/child/syntax.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { compileIn, dagFile } from "./support.js";

async function decidesByRow(source) {
  const syntax = await readSyntax(join(scratchFolder({ "a.ts": dagFile`${source}` }), "a.ts"));
  return findRowCondition(syntax) !== undefined;
}

test.each([
  "forEach('g', o, (row) => { if (row.on) a(); })",
  "forEach(o, ({ on }) => (on ? a() : b()))",
  "forEach(o, (row) => { const { kind } = row; switch (kind) {} })",
  "forEach(o, (row) => a({ n: row.n ?? 1 }))",
  "forEach(o, (row) => { if (other && row?.on) a(); })",
  "forEach({ where: (row) => row.a && row.b }, body)",
  "fleet(o, (row) => dag('a', () => { a(!row.on); }))",
  "fleet(o, (row) => dag('a', () => task('a', () => row.kind === 'x')))",
])("JavaScript may not decide by a row: %s", async (source) => {
  expect(await decidesByRow(source)).toBe(true);
});

test.each([
  "forEach(o, (row) => { if (fast) a(row.n); })",
  "forEach(o, (row) => a(fast ? row.a : row.b, given ?? row.n))",
  "forEach(o, (row) => task('a', ({ row }) => (row.on ? 1 : 2), { args: { row } }))",
  "forEach(o, (row) => task('a', (_, context) => { const row = context.row; if (row.on) a(); }))",
  "forEach(o, (row) => task('a', () => { for (const row of rows) if (row.on) a(); }))",
  "rows.forEach((row) => { if (row.on) a(); })",
])("this is no such decision: %s", async (source) => {
  expect(await decidesByRow(source)).toBe(false);
});

test("the file is refused at that line", async () => {
  const folder = scratchFolder({
    "dags/a.dag.ts": dagFile`
      type Unused = string;
      export default dag("a", () => forEach("g", { rows: [{ on: false }] }, (row) => {
        if (row.on) shell("a", "true");
      }));`,
  });
  const { faults, ids } = await compileIn(folder);
  expect(faults).toEqual([
    expect.stringMatching(/^a.dag.ts:4 error: A row has no value while the DAG is built/),
  ]);
  expect(ids).toEqual([]);
});
