import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compileProject, syncSources } from "../../../src/compile/index.js";
import { DEFAULT_LIMITS } from "../../../src/model/limits.js";
import { scratchFolder, writeFiles } from "../../support/scratch-folder.js";

const fleet = (name, rows, task = "") =>
  `${name}_\${{ row.id }}:\n  for_each:\n    rows: ${rows}\n    key: id\n  tasks: { a: { run: echo${task} } }\n`;

function project(files, more = {}) {
  const [dags, home] = [scratchFolder(files), scratchFolder()];
  const options = { dags, home, env: {}, python: "python3", ...more };
  const compiled = () => compileProject(options);
  const snapshots = () => readdirSync(join(home, "sources")).map((name) => join(home, "sources", name));
  return { options, compiled, snapshots, ids: async () => (await compiled()).dags.map(({ dag }) => dag.id) };
}

test("a function is called by sync alone, once however often it is named", async () => {
  const source = "{ call: ./rows.ts#ids, args: { last: B }, refresh: 1h }";
  const { options, compiled, ids } = project({
    "team/dag.yml": fleet("x", source) + fleet("y", source),
    "team/rows.ts": 'export const ids = ({ last }: { last: string }) => [{ id: "A" }, { id: last }];',
  });
  const before = await compiled();
  expect(before.diagnostics[0]).toMatchObject({
    line: 3,
    message: expect.stringContaining("run dagfleet sync"),
  });
  expect(before.functionSources[0].refreshSeconds).toBe(3600);

  expect(await syncSources(options)).toMatchObject({
    results: [{ name: "team/rows.ts#ids", state: "changed", rows: 2 }],
    diagnostics: [],
  });
  expect((await syncSources(options)).results).toMatchObject([{ state: "unchanged" }]);

  writeFiles(options.dags, { "team/rows.ts": "process.exit(1)" });
  expect(await ids()).toEqual(["x_A", "x_B", "y_A", "y_B"]);
});

test("a source inside a fleet is found too, and variables reach the call but not the snapshot", async () => {
  const lanes = ", for_each: { rows: { call: rows.inner } }";
  const { options, compiled, snapshots } = project(
    {
      "dag.yml": fleet("x", "{ call: ./rows.py#outer, args: { token: $TOKEN } }", lanes),
      "rows.py": "def outer(token):\n    return {f'n{len(token)}': None}\ndef inner():\n    return (1, 2)",
    },
    { env: { TOKEN: "secret-value" } },
  );
  expect((await syncSources(options)).results.map(({ name, state }) => [name, state])).toEqual([
    ["rows.py#outer", "changed"],
    ["rows.inner", "changed"],
  ]);
  expect((await compiled()).dags.map(({ dag }) => [dag.id, dag.laneGroups[0].rows])).toEqual([
    ["x_n12", [1, 2]],
  ]);
  for (const file of snapshots()) {
    expect(readFileSync(file, "utf8")).not.toContain("secret");
    expect(statSync(file).mode & 0o777).toBe(0o600);
  }
});

test.each([
  ["throws", 'throw new Error("no database")', /no database/],
  ["returns nothing", "return", /must return a list or a mapping, not "null"/],
  ["returns too much", "return [1, 2, 3]", /limits.table_rows/],
  ["hangs", "for (;;);", /limits.dag_file_seconds/],
])("a source that %s keeps its snapshot and stops no other", async (name, body, cause) => {
  const good = 'export const good = () => [{ id: "A" }];\n';
  const { options, ids, snapshots } = project({
    "dag.yml": fleet("x", "{ call: ./x.js#good }") + fleet("y", "{ call: ./y.js#good }"),
    "x.js": good,
    "y.js": good,
  });
  await syncSources(options);
  writeFiles(options.dags, { "x.js": `export function good() { ${body} }`, "y.js": good.replace("A", "B") });
  const limits = { ...DEFAULT_LIMITS, table_rows: 2, ...(name === "hangs" && { dag_file_seconds: 1.5 }) };
  expect((await syncSources({ ...options, limits })).results).toMatchObject([
    { state: "failed", error: { line: 3, message: expect.stringMatching(cause) } },
    { state: "changed" },
  ]);
  expect([await ids(), snapshots().length]).toEqual([["x_A", "y_B"], 2]);
});

test("a damaged snapshot is reported, and mended by the next sync", async () => {
  const { options, compiled, ids, snapshots } = project({
    "dag.yml": fleet("x", "{ call: ./x.js }"),
    "x.js": 'export default () => [{ id: "A" }];',
  });
  await syncSources(options);
  writeFileSync(snapshots()[0], "[{");
  expect((await compiled()).diagnostics).toMatchObject([{ hint: expect.stringContaining("dagfleet sync") }]);
  await syncSources(options);
  expect(await ids()).toEqual(["x_A"]);
});
