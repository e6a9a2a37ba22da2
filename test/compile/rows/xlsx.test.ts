import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { load, loadFile, sheetRow, workbookOf } from "./support.js";

const fixture = (name) => readFileSync(new URL(`../../fixtures/tables/${name}`, import.meta.url));
const xlsx = (content, rules, options) => loadFile("t.xlsx", content, rules, options);
const sheet = (name, rules = "") =>
  load(`rows: { file: t.xlsx, sheet: ${name} }\n${rules}`, { "t.xlsx": fixture("tickers.xlsx") });
const matching = (pattern) => expect.stringMatching(pattern);

test.each(["tickers.xlsx", "tickers-1904.xlsx"])("%s reads as the text that a CSV would hold", (name) => {
  const region = "Asia & beyond";
  expect(xlsx(fixture(name))).toMatchObject({
    rows: [
      { symbol: "0700", region, listed: "2004-06-16", wait: "01:30:00", price: "1.234", active: "TRUE" },
      { symbol: "NA", region, listed: "2022-07-01", wait: "36:00:00", price: "0.3", active: "FALSE" },
    ],
    errors: [],
    warnings: [],
  });
});

test("declared columns are typed", () => {
  const rules = "columns: { listed: date, wait: duration, price: number, active: boolean }";
  expect(xlsx(fixture("tickers.xlsx"), rules).rows[0]).toMatchObject({
    listed: { $: "date", v: "2004-06-16" },
    wait: 5400,
    price: 1.234,
    active: true,
  });
});

test("a stored number is not read by the decimal mark of the text beside it", () => {
  const book = workbookOf(`${sheetRow("n")}<row><c><v>1.234</v></c></row>${sheetRow("0,5")}`);
  expect(xlsx(book, "columns: { n: number }").rows).toEqual([{ n: 1.234 }, { n: 0.5 }]);
});

test("a sheet is chosen by name or number, and a wrong choice lists the others", () => {
  expect(sheet("old").rows).toEqual([{ symbol: "GONE" }]);
  expect(sheet(1).rows).toEqual([{ symbol: "GONE" }]);
  expect(sheet("Tikers").errors).toEqual([
    matching(/^dag.yml:1 .*no sheet "Tikers".*Did you mean "Tickers"/),
  ]);
  expect(sheet("Old", "key: region").errors).toEqual([
    matching(/no column "region".*sheet "Old" of "Old", "Tickers"/),
  ]);
});

test("an error cell or a formula with no result never passes for an empty cell", () => {
  const rules = "columns: { size: { type: integer, default: 1 } }";
  expect(sheet("Faults", rules)).toMatchObject({
    rows: [{ symbol: "B", size: 2 }],
    errors: ["t.xlsx:2 Bad row: B2 holds the error #N/A."],
  });
  const unworked = workbookOf(`${sheetRow("size")}<row r="7"><c r="A7"><f>1+1</f><v/></c></row>`);
  expect(xlsx(unworked, rules).errors).toEqual([matching(/^t.xlsx:7 .*A7 holds a formula with no result/)]);
});

test.each([
  ["text", "a,b\n1,2", /not an xlsx workbook/],
  ["half a file", fixture("tickers.xlsx").subarray(0, 3000), /damaged/],
  ["bad XML", workbookOf("<row>"), /damaged/],
  ["a locked file", Buffer.from("d0cf11e0a1b11ae1", "hex"), /has a password/],
  ["an empty sheet", workbookOf(""), /is empty/],
])("%s is refused", (_, content, cause) => expect(xlsx(content).errors).toEqual([matching(cause)]));

test("a workbook is never unpacked past the limit, whatever size it claims", () => {
  const options = { limits: { config_file_bytes: 100_000 } };
  const bomb = workbookOf(" ".repeat(5_000_000));
  expect(xlsx(bomb, "", options).errors).toEqual([matching(/Unpacked.*limits.config_file_bytes/)]);

  const size = Buffer.alloc(4);
  size.writeUInt32LE(5_000_000 + "<worksheet></worksheet>".length);
  for (let at = bomb.indexOf(size); at !== -1; at = bomb.indexOf(size)) bomb.writeUInt32LE(100, at);
  expect(xlsx(bomb, "", options).errors).toEqual([matching(/damaged/)]);
});

test("far-off cells cost nothing, up to a limit", () => {
  const farDown = workbookOf(`${sheetRow("a")}<row r="999999999"><c><v>1</v></c></row>`);
  expect(xlsx(farDown).rows).toEqual([{ a: "1" }]);
  const wide = workbookOf('<row><c r="XFD1"><v>1</v></c></row>'.repeat(1000));
  expect(xlsx(wide).errors).toEqual([matching(/too many cells.*limits.config_nodes/)]);
});
