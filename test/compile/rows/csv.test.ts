import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { positionOf } from "../../../src/compile/yaml/index.js";
import { loadFile } from "./support.js";

const CLEAN = 'symbol,name,size\nNA,Nano,1\nON,"On, Inc.",2\n0700,Société,3\n';
const ROWS = [
  { symbol: "NA", name: "Nano", size: "1" },
  { symbol: "ON", name: "On, Inc.", size: "2" },
  { symbol: "0700", name: "Société", size: "3" },
];
const csv = (content, rules, options) => loadFile("t.csv", content, rules, options);
const separatedBy = (mark) => CLEAN.replace(/,(?! )/g, mark);
const matching = (pattern) => expect.stringMatching(pattern);

describe("a table reads the same", () => {
  test.each(
    Object.entries({
      "when clean": CLEAN,
      "with a byte order mark": `\ufeff${CLEAN}`,
      "with a byte order mark that was saved twice": `ï»¿${CLEAN}`,
      "in UTF-16": Buffer.from(`\ufeff${separatedBy("\t")}`, "utf16le"),
      "in big-endian UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
      "with semicolons": separatedBy(";").replaceAll('"', ""),
      "with bars": separatedBy("|"),
      "with a sep= line": `sep=^\n${separatedBy("^")}`,
      "with CRLF": CLEAN.replaceAll("\n", "\r\n"),
      "with mixed line ends and no last one": CLEAN.replace("\n", "\r").replace("\n", "\r\n").trim(),
      "with spaces around separators": separatedBy(" , "),
      "with a separator at each line's end": CLEAN.replaceAll("\n", ",\n"),
      "with a separator at each row's end": CLEAN.replace(/(\d)\n/g, "$1,\n"),
      "with blank rows": `\n${CLEAN.replaceAll("\n", "\n,,\n \n")}`,
      "with comments": `# Ask first, "please\n${CLEAN.replace("ON", "# OLD,Gone,9\n#later\nON")}`,
      "under a title": `Our tickers,,\n${CLEAN}`,
      "under a title and facts": `Our tickers\nAs of,"Dec 30, 2022"\n\u00a0\n${CLEAN}`,
      "with a rule under the header": CLEAN.replace("\n", "\n---,---,---\n"),
      "joined from two files": CLEAN.replace("0700", "symbol,name,size\n0700"),
      "with row numbers in front": `,${CLEAN.replace(/\n(?=.)/g, "\n0,")}`,
    }),
  )("%s", (_, content) => {
    expect(csv(content)).toMatchObject({ rows: ROWS, errors: [], warnings: [] });
  });

  test("with headers in another case, when the columns are declared", () => {
    const content = CLEAN.replace("symbol,name,size", " SYMBOL ,Name,Size");
    expect(csv(content, "columns: [symbol, name, size]").rows).toEqual(ROWS);
  });

  test("above a note or a true total, which are pointed out", () => {
    expect(csv(`${CLEAN}Total,,6\n\nFile Creation Time: 10:21,,\n`)).toMatchObject({
      rows: ROWS,
      warnings: [matching(/^t.csv:7 .*a note/), matching(/^t.csv:5 .*a total/)],
    });
    expect(csv(`${CLEAN}Total,TotalEnergies,7\nSouth Africa,,\n`).rows).toHaveLength(5);
  });

  test("whatever its cells hold", () => {
    const cell = fc.string({ unit: fc.constantFrom("a", "é", " ", '"', ",", ";", "\t", "\n", "#", "|") });
    const rows = fc.array(fc.record({ id: fc.constant("x"), a: cell, b: cell }), { maxLength: 6 });
    const property = fc.property(
      rows,
      fc.constantFrom(",", ";", "\t"),
      fc.boolean(),
      (given, delimiter, quotes) => {
        const text = Papa.unparse({ fields: ["id", "a", "b"], data: given }, { delimiter, quotes });
        const trimmed = (list) => list.map(({ a, b }) => [a.trim(), b.trim()]);
        const { rows, errors } = csv(text);
        expect([errors, trimmed(rows)]).toEqual([[], trimmed(given)]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("one column", () => {
  test("keeps a mark that is no separator", () => {
    expect(csv("name\nA;B\nC\nD\n").rows).toEqual([{ name: "A;B" }, { name: "C" }, { name: "D" }]);
    expect(csv("name\nA;B\nC;D\nE\nF\nG\n", "key: name").keys).toEqual(["A;B", "C;D", "E", "F", "G"]);
  });

  test("finds its header under a title", () => {
    expect(csv("Our tickers\n\nsymbol\nNA\n").rows).toEqual([{ symbol: "NA" }]);
    expect(csv("Tickers\nSymbol\nNA\n", "key: symbol").keys).toEqual(["NA"]);
  });
});

test("each row has its line, past blank lines and cells with line breaks", () => {
  const { forEach, rows } = csv('Title\n\na,b,c\n1,"x\r\n\r\n# y",2\n\n3," z ",4\n');
  expect(rows.map(({ b }) => b)).toEqual(["x\n\n# y", " z "]);
  expect([0, 1].map((position) => positionOf(forEach.loaded.placeOf(position)).line)).toEqual([4, 8]);
});

describe("a broken row is named by its line, keeps its key and hurts no other", () => {
  test.each([
    ['BAD,"Open,9', /a quote opens in this row and is never closed/],
    ['BAD,"Big" Corp,9', /text follows a closing quote/],
    ["BAD,Apple, Inc.,9", /has 4 cells, but the header has 3: put a cell that holds "," in quotes/],
    ["BAD,Apple, Inc.,", /has 4 cells/],
    ["BAD,9", /has 2 cells, but the header has 3: nothing is given for "size"/],
    ["BAD,a\0b,9", /NUL/],
  ])("%j", (line, cause) => {
    const { rows, errors, checked } = csv(CLEAN.replace("ON", `${line}\nON`), "key: symbol");
    expect(rows).toEqual(ROWS);
    expect(errors).toEqual([matching(new RegExp(`^t.csv:3 Bad row: .*${cause.source}`))]);
    expect(checked[1].key).toBe("BAD");
  });

  test("in Windows-1252", () => {
    expect(csv(Buffer.from(CLEAN, "latin1"))).toMatchObject({
      rows: ROWS.slice(0, 2),
      errors: [matching(/^t.csv:4 .*Windows-1252: save the file as UTF-8/)],
    });
    expect(csv(CLEAN.replace("Nano", "N\ufffdno")).errors).toEqual([]);
  });

  test("when it could be a comment", () => {
    expect(csv('channel,team\n#ops,a\n"#data",b\n')).toMatchObject({
      rows: [{ channel: "#data", team: "b" }],
      errors: [matching(/^t.csv:2 .*could be a comment or a row/)],
    });
  });
});

test("a short row may leave off columns that are optional", () => {
  const rules = "columns: { size: { type: integer, default: 5 } }";
  expect(csv("symbol,size\nNA\nON,2\n", rules).rows.map(({ size }) => size)).toEqual([5, 2]);
});

test("with semicolons, a point may mark thousands", () => {
  const prices = (text) => csv(text, "columns: { price: number }");
  expect(prices("id;price\na;1.234\nb;2,5\n").rows.map(({ price }) => price)).toEqual([1234, 2.5]);
  expect(prices("id;price\na;1.234\n").errors).toEqual([matching(/^t.csv:2 .*could be 1234 or 1.234/)]);
  expect(prices("id,price\na,1.234\n").rows[0].price).toBe(1.234);
});

test("a column with no name is pointed out", () => {
  expect(csv("a,,c\n1,2,3\n")).toMatchObject({
    rows: [{ a: "1", c: "3" }],
    warnings: [matching(/Column 2 has no name/)],
  });
});

test.each([
  ["\n \n", /^t.csv:1 The table is empty/],
  ["# by hand\na,b,a\n1,2,3", /^t.csv:2 The header names "a" twice, in columns 1 and 3/],
  ['a,"b\n1,2', /^t.csv:1 The header cannot be read: a quote opens/],
  ["<!DOCTYPE html>\n<html>", /^t.csv:1 This is not a table/],
  ["PK\x03\x04", /^t.csv:1 This is a workbook/],
  [Buffer.from(CLEAN, "utf16le"), /^t.csv:1 This is not UTF-8/],
])("%j is refused whole", (content, cause) => {
  expect(csv(content)).toMatchObject({ forEach: undefined, errors: [matching(cause)] });
});

test("a header alone is a table with no rows", () => {
  expect(csv("symbol,name\n", "key: symbol")).toMatchObject({ rows: [], errors: [] });
});

test("limits are named", () => {
  const rows = (count) => csv(`n\n${"1\n".repeat(count)}`, "", { limits: { table_rows: 3 } });
  expect(rows(3).errors).toEqual([]);
  for (const count of [4, 1000])
    expect(rows(count).errors).toEqual([matching(/limit of 3 \(setting limits.table_rows/)]);
  expect(csv(CLEAN, "", { limits: { config_file_bytes: 10 } }).errors).toEqual([
    matching(/limits.config_file_bytes/),
  ]);
});
