import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { compileProject } from "../../../src/compile/index.js";
import { checkRows, rowsOf } from "../../../src/core/rows.js";
import { scratchFolder } from "../../support/scratch-folder.js";

const fleet = (rows) => `
t_\${{ row.symbol }}:
  for_each:
    rows: ${rows}
    key: symbol
    columns: { listed: date, wait: duration }
  start_date: \${{ row.listed }}
  tasks:
    a:
      run: echo
      retry_delay: \${{ row.wait }}
`;

async function compile(files) {
  const { dags, diagnostics, failures } = await compileProject({ dags: scratchFolder(files), env: {} });
  const faults = diagnostics.map((d) => `${d.severity} ${basename(d.file)}:${d.line} ${d.message}`);
  return { dags: dags.map(({ dag }) => dag), faults, failures };
}

test.each([
  ["t.csv", "Symbol;Listed;Wait\r\n0700;16/06/2004;1h30m\r\nNA;01/07/2022;36 hours\r\n"],
  ["t.xlsx", readFileSync(new URL("../../fixtures/tables/tickers.xlsx", import.meta.url))],
  ["t.yml", "0700: {listed: 2004-06-16, wait: 1:30:00}\nNA: {listed: 1 Jul 2022, wait: 129600}"],
  [
    "t.jsonl",
    '{"symbol":"0700","listed":"2004-6-16","wait":5400}\n{"symbol":"NA","listed":"20220701","wait":"P1DT12H"}',
  ],
])("%s makes the same fleet", async (name, content) => {
  const { dags, faults } = await compile({ "dag.yml": fleet(name), [name]: content });
  expect(faults).toEqual([]);
  expect(dags.map((dag) => [dag.id, dag.startDate.slice(0, 10), dag.tasks[0].retryDelaySeconds])).toEqual([
    ["t_0700", "2004-06-16", 5400],
    ["t_NA", "2022-07-01", 129_600],
  ]);
});

test("a broken line costs one DAG, which is known by its key", async () => {
  const table = 'symbol,listed,wait\nA,2025-01-05,1\nB,"2025-01-05,1\nC,2025-01-05,1\n';
  const { dags, faults, failures } = await compile({ "dag.yml": fleet("t.csv"), "t.csv": table });
  expect(dags.map(({ id }) => id)).toEqual(["t_A", "t_C"]);
  expect(faults).toEqual([expect.stringMatching(/^error t.csv:3 .*never closed/)]);
  expect(failures).toMatchObject([{ dagId: "t_B", rowKey: "B" }]);
});

test("a broken line reaches the engine as one bad lane, and its place is no part of the DAG", async () => {
  const config = "d:\n  tasks:\n    a:\n      run: echo\n      for_each: { rows: t.csv, key: id }";
  const table = "id,n\na,1\nb,2,3\nc,4\n";
  const { dags, faults } = await compile({ "dag.yml": config, "t.csv": table });
  expect(faults).toEqual([expect.stringMatching(/^warning t.csv:3 /)]);
  const [lanes] = dags[0].laneGroups;
  expect(checkRows(rowsOf(lanes.rows), lanes, {}).rows.map(({ key, error }) => [key, error])).toEqual([
    ["a", undefined],
    ["b", expect.stringContaining("has 3 cells")],
    ["c", undefined],
  ]);
  expect((await compile({ "dag.yml": config, "t.csv": `\n\n${table}` })).dags).toEqual(dags);
});
