import { describe, expect, test } from "vitest";
import { valueOfRows } from "../../../src/compile/rows/index.js";
import { checkRows, rowsOf } from "../../../src/core/rows.js";
import { load, loadFile } from "./support.js";

const RULES = "key: symbol\ncolumns: { size: integer }";
const ROWS = [
  { symbol: "ON", size: 10 },
  { symbol: "0700", size: 2 },
];
const [FIRST, SECOND] = ROWS.map((row) => JSON.stringify(row));
const matching = (pattern) => expect.stringMatching(pattern);

describe("every shape gives the same rows", () => {
  test.each([
    ["t.json", `[${FIRST}, ${SECOND}]`],
    ["t.JSON", `\ufeff// ours\r\n{"tickers": [\r\n\t${FIRST},\r\n\t${SECOND},\r\n]}`],
    ["t.json", '{"ON": {"size": 1e1}, "0700": {"Size": "2"}}'],
    ["t.jsonl", `${FIRST}\n\n${SECOND}`],
    ["t.jsonl", `[\n${FIRST},\n${SECOND}\n]`],
    ["t.jsonl", `[${FIRST}, ${SECOND}]`],
    ["t.yml", "- {symbol: ON, size: 010}\n- {Symbol: 0700, size: 2}"],
    [
      "t.yaml",
      Buffer.from("\ufefftickers:\n  - {symbol: ON, size: 10}\n  - {symbol: 0700, size: 2}", "utf16le"),
    ],
    ["t.yml", "ON: {size: 10}\n0700: {size: 2}"],
    ["t.yml", "ON: 10\n0700: 2"],
  ])("%s %j", (name, content) => {
    const { rows, errors, forEach } = loadFile(name, content, RULES);
    expect([rows, errors]).toEqual([ROWS, []]);
    const inLanes = JSON.parse(JSON.stringify(valueOfRows(forEach.loaded)));
    expect(checkRows(rowsOf(inLanes), forEach.rules, {}).rows.map(({ row }) => row)).toEqual(ROWS);
  });

  test("inline", () => {
    expect(load(`rows: [{symbol: ON, size: 10}, {symbol: 0700, size: 2}]\n${RULES}`).rows).toEqual(ROWS);
    expect(load(`rows: {ON: {size: 10}, 0700: {size: 2}}\n${RULES}`).rows).toEqual(ROWS);
  });

  test("in a variable", () => {
    expect(load(`rows: {env: T}\n${RULES}`, {}, { env: { T: ` [${FIRST}, ${SECOND}]` } }).rows).toEqual(ROWS);
  });
});

test("JSON keeps its order, its digits and its floats", () => {
  const { keys, rows } = loadFile("t.json", '{"700": 9007199254740993, "5": 1.0, "__proto__": "NO"}');
  expect(keys).toEqual(["700", "5", "__proto__"]);
  expect(rows.map(({ value }) => value)).toEqual([
    { $: "int", v: "9007199254740993" },
    { $: "float", v: "1.0" },
    "NO",
  ]);
});

test("a text column keeps what was written", () => {
  const content = "- {v: 1.10}\n- {v: no}\n- {v: 12:30}";
  expect(loadFile("t.yml", content, "columns: [v]").rows).toEqual([
    { v: "1.10" },
    { v: "no" },
    { v: "12:30" },
  ]);
});

test("under names the list, and is asked for where the file leaves it open", () => {
  const files = { "t.yml": "version: 2\nus: [A]\nasia:\n  hk: [B]" };
  const under = (path) => load(`rows: { file: t.yml, under: ${path} }`, files);
  expect([under("us").rows, under("asia.hk").rows]).toEqual([["A"], ["B"]]);
  expect(under("asai").errors).toEqual([matching(/^t.yml:1 .*Did you mean "asia"/)]);
  expect(load("rows: t.yml", files).errors).toEqual([matching(/^t.yml:2 .*under: us/)]);
});

describe("a broken row is named by its line, once, and hurts no other", () => {
  test.each([
    ["t.jsonl", '{"a": 1}\n{"a": \n{"a": 3}', /^t.jsonl:2 .*not JSON: value expected/],
    ["t.json", '[{"a": 1},\n{"a": 2, "a": 2},\n{"a": 3}]', /^t.json:2 .*"a" is written twice/],
    ["t.yml", "- a: 1\n- a: 2\n  a: 2\n- a: 3", /^t.yml:2 .*"a" is written twice, on lines 2 and 3/],
    ["t.yml", "- a: 1\n- a: NO\n- a: 3", /^t.yml:2 .*Bare NO could be the text/],
    [
      "t.yml",
      "x: {a: 1}\ny: {a: 2}\nz: {a: 3}\ny: {a: 4}",
      /^t.yml:2 .*"y" is written twice, on lines 2 and 4/,
    ],
    ["t.json", '{"x": {"a": 1},\n"y": {},\n"z": {"a": 3},\n"y": {}}', /^t.json:2 .*again on line 4/],
  ])("%s %j", (name, content, cause) => {
    const { rows, errors } = loadFile(name, content);
    expect([rows.map(({ a }) => a), errors]).toEqual([[1, 3], [matching(cause)]]);
  });
});

test.each([
  ["t.json", '[\n{"a": 1}\n{"a": 2}]', /^t.json:3 This is not valid JSON: comma expected/],
  ["t.json", "[\n{'a': 1}]", /^t.json:2 .*straight double quotes/],
  ["t.json", '{"a": 1}\n{"a": 2}', /^t.json:2 .*\.jsonl/],
  ["t.json", "[".repeat(100_000), /limits.config_depth/],
  ["t.json", Buffer.from('[\n"é"]', "latin1"), /^t.json:2 This character is not UTF-8/],
  ["t.jsonl", "\n", /^t.jsonl:1 The file is empty/],
  ["t.yml", "# none yet", /^t.yml:1 .*Write \[\]/],
  ["t.yml", "- a: 1\n\t- b", /^t.yml:2 .*tab/],
])("%s is refused whole: %#", (name, content, cause) => {
  expect(loadFile(name, content)).toMatchObject({ forEach: undefined, errors: [matching(cause)] });
});

describe("a variable", () => {
  const variable = (env) => load("rows: { env: TICKERS }", {}, { env });

  test.each([
    ["NA, ON,,0700", ["NA", "ON", "0700"]],
    ["Korea, South\r\nNamibia,\nON\n", ["Korea, South", "Namibia", "ON"]],
    ["[]", []],
  ])("holds the list %j", (TICKERS, rows) =>
    expect(variable({ TICKERS })).toMatchObject({ rows, errors: [] }),
  );

  test.each([
    [{ TICKER: "A" }, /TICKERS is not set. Did you mean "TICKER"/],
    [{ TICKERS: " " }, /TICKERS is empty/],
    [{ TICKERS: "[A]" }, /^dag.yml:1 .*variable TICKERS. This is not valid JSON/],
  ])("%j is refused", (env, cause) => expect(variable(env).errors).toEqual([matching(cause)]));
});
