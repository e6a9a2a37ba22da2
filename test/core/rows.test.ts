import fc from "fast-check";
import { expect, test } from "vitest";
import { brokenRow } from "../../src/core/row-types.js";
import { checkRows, rowsOf } from "../../src/core/rows.js";
import { fieldOf, mappingOf } from "../../src/model/value.js";

const check = (rows, rules = {}, outer = {}) => checkRows(rowsOf(rows), { as: "row", ...rules }, outer);
const keysOf = (...args) => check(...args).rows.map(({ key }) => key);
const column = (name, type, more) => ({ name, type, required: true, ...more });

test("declared columns are named, filled in and typed, and the rest stay as they are", () => {
  const columns = [column("target_table", "string"), column("retries", "integer", { default: 2 })];
  const rows = [{ " Symbol ": "NA", "Target Table": "t", Note: "5" }];
  expect(check(rows, { key: "symbol", columns }).rows).toEqual([
    { position: 0, key: "NA", row: { symbol: "NA", target_table: "t", Note: "5", retries: 2 } },
  ]);
});

test("a bad row names all its faults, keeps its key and hurts no other", () => {
  const columns = [column("n", "integer"), column("on", "boolean")];
  const rows = [
    { id: "a", n: "x" },
    { id: "b", n: "1", on: "yes" },
    [1],
    { id: "c", n: 1, N: 2 },
    { n: 1, on: true },
  ];
  expect(check(rows, { key: "id", columns }).rows.map(({ key, error }) => [key, error])).toEqual([
    ["a", 'column "n": "x" is not a whole number; column "on" needs a value'],
    ["b", undefined],
    ["#2", "the row must be a mapping of id, n, on, not [1]"],
    ["c", 'the row gives column "n" twice'],
    ["#4", 'column "id" is the key, and needs a value'],
  ]);
});

test("a row that its source could not read fails, and proves nothing about its column", () => {
  const rows = [
    brokenRow([["day", "12/31/2025"]], "a quote is open"),
    { day: "31/12/2025" },
    { day: "01/02/2025" },
  ];
  const checked = check(rows, { columns: [column("day", "date")] }).rows;
  expect(checked.map(({ error, row }) => error ?? row.day.v)).toEqual([
    "a quote is open",
    "2025-12-31",
    "2025-02-01",
  ]);
  expect(check(rows).rows[0].error).toBe("a quote is open");
});

test("a declared key must be unique, once it is typed and however it is encoded", () => {
  const { rows, duplicates } = check([{ id: "1" }, { id: "2" }, { id: "01" }], {
    key: "id",
    columns: [column("id", "integer")],
  });
  expect(rows.map(({ key }) => key)).toEqual(["1", "2"]);
  expect(duplicates).toEqual([{ key: "1", first: 0, second: 2 }]);
  expect(check([{ id: "\u00e9" }, { id: "e\u0301" }], { key: "id" }).duplicates).toHaveLength(1);
});

test("without one, a scalar is its own key and any other row has its position", () => {
  const rows = ["a", "a", "a#2", 7, { $: "date", v: "2025-01-05" }, { x: 1 }, [1], null];
  expect(keysOf(rows)).toEqual(["a", "a#2", "a#2#2", "7", "2025-01-05", "5", "6", "7#2"]);
});

test("a scalar is short for a row with only its key", () => {
  const rules = { key: "symbol", columns: [column("retries", "integer", { default: 2 })] };
  expect(check(["AAPL", { symbol: "MSFT", retries: 3 }], rules).rows.map(({ row }) => row)).toEqual([
    { symbol: "AAPL", retries: 2 },
    { symbol: "MSFT", retries: 3 },
  ]);
});

test("a mapping's keys are the row keys, in order, and a column too", () => {
  const rows = mappingOf([
    ["b", { n: 1 }],
    ["700", null],
    ["a", "x"],
  ]);
  expect(check(rows).rows.map(({ key, row }) => [key, row])).toEqual([
    ["b", { key: "b", n: 1 }],
    ["700", { key: "700" }],
    ["a", { key: "a", value: "x" }],
  ]);
  expect(check({ AAPL: "prices" }, { key: "symbol", columns: [column("table", "string")] }).rows).toEqual([
    { position: 0, key: "AAPL", row: { symbol: "AAPL", table: "prices" } },
  ]);
});

test("only a list or a mapping is rows", () => {
  expect(rowsOf({ $: "tuple", v: [1] })).toEqual([1]);
  for (const value of ["ab", 1, null, { $: "date", v: "2025-01-05" }]) expect(rowsOf(value)).toBeUndefined();
});

test("where sees typed cells and outer rows, and positions do not shift", () => {
  const rules = { as: "t", key: "id", where: "t.on", columns: [column("on", "boolean")] };
  const { rows, duplicates } = check(
    [
      { id: "a", on: "no" },
      { id: "a", on: "yes" },
    ],
    rules,
  );
  expect([rows.map(({ position }) => position), duplicates]).toEqual([[1], []]);
  expect(keysOf(["x"], { where: "outer.on" }, { outer: { on: false } })).toEqual([]);
});

test("where may drop a row with a bad cell, but not because of that cell", () => {
  const rules = { where: "row.active", columns: [column("active", "boolean"), column("size", "integer")] };
  const { rows } = check(
    [
      { active: "no", size: "-" },
      { active: "", size: "1" },
    ],
    rules,
  );
  expect(rows.map(({ position, error }) => [position, error])).toEqual([
    [1, 'column "active" needs a value'],
  ]);
});

test("a where that fails is that row's error", () => {
  const { rows } = check([{ on: true }, {}], { where: "row.on" });
  expect(rows.map(({ error }) => error)).toEqual([undefined, expect.stringMatching(/^where: /)]);
});

test("a column may have any name", () => {
  const row = mappingOf([
    ["__proto__", "1"],
    ["$", "date"],
    ["2024", "x"],
  ]);
  const [checked] = check([row], { columns: [column("__proto__", "integer")] }).rows;
  expect(["__proto__", "$", "2024"].map((name) => fieldOf(checked.row, name))).toEqual([1, "date", "x"]);
});

test("every row comes out once, under a key of its own", () => {
  const cell = fc.constantFrom("a", "a#2", "0", "1", "#1", "", 0, 1, null, true, [], {});
  const rows = fc.array(fc.oneof(cell, fc.record({ id: cell, n: cell }, { requiredKeys: [] })));
  const rules = fc.constantFrom({}, { key: "id" }, { key: "id", columns: [column("n", "integer")] });
  const property = fc.property(rows, rules, (given, rules) => {
    const { rows, duplicates } = check(given, rules);
    const positions = [...rows.map(({ position }) => position), ...duplicates.map(({ second }) => second)];
    expect(positions.sort((a, b) => a - b)).toEqual([...given.keys()]);
    expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
