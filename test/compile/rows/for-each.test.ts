import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Tables } from "../../../src/compile/rows/index.js";
import { DEFAULT_LIMITS } from "../../../src/model/limits.js";
import { scratchFolder } from "../../support/scratch-folder.js";
import { load } from "./support.js";

const FILES = { "t.csv": "Symbol,retrys,active\nNA,1,yes\nON,2,no\n" };
const matching = (pattern) => expect.stringMatching(pattern);

test("a block gives its rules, its file and its columns", () => {
  const block = `
rows: t.csv
Key: SYMBOL
as: ticker
where: \${{ ticker.active }}
columns:
  symbol: { pattern: "^[A-Z]+$", enum: [NA, ON] }
  active: bool
  wait: { type: duration, default: 5m }
  note: { required: no }`;
  const { forEach, rows, errors, warnings } = load(block, FILES);
  expect([errors, warnings]).toEqual([[], []]);
  expect(forEach.rules).toEqual({
    as: "ticker",
    key: "symbol",
    where: "ticker.active",
    columns: [
      { name: "symbol", type: "string", required: true, pattern: "^[A-Z]+$", enum: ["NA", "ON"] },
      { name: "active", type: "boolean", required: true },
      { name: "wait", type: "duration", required: true, default: 300 },
      { name: "note", type: "string", required: false },
    ],
  });
  expect(forEach.loaded).toMatchObject({
    file: matching(/t\.csv$/),
    columns: ["symbol", "retrys", "active", "wait", "note"],
  });
  expect(rows).toEqual([{ symbol: "NA", retrys: "1", active: true, wait: 300, note: null }]);
});

describe("a fault of the block is reported once, with the way out", () => {
  test.each([
    ["t.csv", /must be a mapping.*rows:/],
    ["key: symbol", /needs "rows"/],
    ["row: t.csv", /Did you mean "rows"/],
    ["rows: t.csv\ncolums: {}", /^dag.yml:2 .*Did you mean "columns"/],
    ["rows: t.csv\nmax_active: 5", /is for a for_each on a group or a task/],
    ["rows: t.csv\nas: my row", /cannot use "my row" as a name/],
    ["rows: +get_tickers", /must be known when the file is compiled/],
    ["rows: t.cvs", /format is not known/],
    ["rows: u.csv", /^dag.yml:1 Cannot read .*u.csv: it does not exist. Did you mean "t.csv"/],
    ["rows: https://example.com/t.csv", /cannot be read from a URL.*call:/],
    ["rows: {fiel: t.csv}", /Did you mean "file"/],
    ["rows: {file: t.csv, env: T}", /one source/],
    ["rows: {file: t.csv, sheet: 1}", /only for an xlsx/],
    ["rows: {call: ./f.py}", /names no function/],
    ["rows: {call: ./f.ts#f, args: {a: ['${{ row }}']}}", /cannot read one/],
    ["rows: {call: ./f.ts#f, refresh: soon}", /is not a duration/],
    ["rows: t.csv\nkey: symbl", /^t.csv:1 The rows have no column "symbl". Did you mean "Symbol"/],
    [
      "rows: t.csv\ncolumns: {size: integer}",
      /^t.csv:1 .*no column "size". The columns are "Symbol", "retrys"/,
    ],
    ["rows: [{a: 1}, {a: 2}]\nkey: b", /no column "b"/],
    ["rows: t.csv\nwhere: row.activ", /^dag.yml:2 .*Did you mean "active"/],
    ["rows: t.csv\nwhere: active", /Did you mean row.active/],
    ["rows: []\ncolumns: {a: intger}", /Did you mean "integer"/],
    ["rows: []\ncolumns: {a: {defualt: 1}}", /Did you mean "default"/],
    ["rows: []\ncolumns: {a: {choices: [x]}}", /Did you mean "enum"/],
    ["rows: []\ncolumns: {a: {pattern: '('}}", /Invalid regular expression/],
    [
      "rows: []\ncolumns: {a: {enum: [x], default: y}}",
      /This default does not fit column "a": "y" is not one of x/,
    ],
    ["rows: []\ncolumns: {a: {type: integer, enum: [x]}}", /This choice does not fit/],
    ["rows: []\ncolumns: {a_b: string, AB: string}", /No header could tell/],
  ])("%j", (block, cause) => {
    expect(load(block, FILES)).toMatchObject({ forEach: undefined, errors: [matching(cause)] });
  });

  test("and all its faults in one pass", () => {
    expect(load("rows: none.csv\nkee: a\ncolumns: {a: intger}").errors).toHaveLength(3);
  });
});

test("a key that is like no other, and a header that is nearly a column, are warnings", () => {
  const { rows, warnings } = load("rows: t.csv\nowner: me\ncolumns: {retries: {default: '0'}}", FILES);
  expect(rows).toHaveLength(2);
  expect(warnings).toEqual([
    matching(/"owner" is ignored/),
    matching(/^t.csv:1 .*"retrys".*Did you mean "retries"/),
  ]);
});

test("a duplicate key names both lines, and the first row stands", () => {
  expect(load("rows: t.csv\nkey: id", { "t.csv": "id,n\na,1\nb,2\n\na,3" })).toMatchObject({
    keys: ["a", "b"],
    errors: ['t.csv:5 Duplicate key "a", in lines 2 and 5.'],
  });
});

test("lanes may leave their rows and their own keys to the caller", () => {
  const { forEach, errors } = load("rows: +get\nmax_active: 5\ntolerate_failures: 5%", {}, { lanes: {} });
  expect([errors, forEach.loaded]).toEqual([[], undefined]);
  expect(Object.values(forEach.fields).map(({ text }) => text)).toEqual(["+get", "5", "5%"]);
});

test("a file is read once for each compile, whatever the rules", () => {
  const root = scratchFolder(FILES);
  const tables = new Tables({ limits: DEFAULT_LIMITS });
  expect(load("rows: t.csv", {}, { root, tables }).keys).toEqual(["0", "1"]);
  rmSync(join(root, "t.csv"));
  expect(load("rows: ./t.csv\nkey: symbol", {}, { root, tables }).keys).toEqual(["NA", "ON"]);
  load("rows: missing.csv", {}, { root, tables });
  expect([...tables.files]).toEqual([join(root, "t.csv"), join(root, "missing.csv")]);
});
