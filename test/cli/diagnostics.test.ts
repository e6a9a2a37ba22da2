import { join } from "node:path";
import { expect, test } from "vitest";
import { checkLines } from "../../src/cli/output/check.js";
import { printDiagnostics } from "../../src/cli/output/diagnostics.js";
import { scratchFolder } from "../support/scratch-folder.js";

function printed(files, diagnostics, options) {
  const folder = scratchFolder(files);
  const placed = ({ file = Object.keys(files)[0], ...rest }) => ({
    line: 1,
    column: 1,
    ...rest,
    file: join(folder, file),
  });
  let text = "";
  const stream = { write: (part) => (text += part) };
  const whole = diagnostics.map((one) => ({
    severity: "error",
    ...placed(one),
    related: one.related?.map(placed),
  }));
  printDiagnostics(whole, stream, options);
  return text.replaceAll(`${folder}/`, "");
}

test("faults are sorted, each with its line, a caret, its hint and its related places", () => {
  const text = printed({ "a.yml": "a:\r\n  retrys: 3\r\n", "b.csv": "id,n\nx,oops\n" }, [
    { file: "b.csv", line: 2, message: "Bad row.", related: [{ file: "a.yml", message: "Read here." }] },
    { line: 2, column: 3, severity: "warning", message: "Odd key.", hint: "Write retries." },
  ]);
  expect(text).toBe(`a.yml:2:3: warning: Odd key.
   2 |   retrys: 3
     |   ^^^^^^
     = Write retries.

b.csv:2:1: error: Bad row.
   2 | x,oops
     | ^^^^^^
a.yml:1:1: note: Read here.
   1 | a:
     | ^

`);
});

test("the caret stays under its word after wide characters and tabs, and in a very long line", () => {
  expect(printed({ "a.yml": "東京:\tbad" }, [{ column: 5, message: "m" }])).toContain(
    "   1 | 東京:    bad\n     |          ^^^\n",
  );
  const long = `${"1,".repeat(100_000)}bad${",1".repeat(100_000)}`;
  const [, line, marker] = printed({ "a.json": long }, [{ column: 200_001, message: "m" }]).split("\n");
  expect(line.length).toBeLessThan(140);
  expect(line.indexOf("bad")).toBe(marker.indexOf("^^^"));
});

test("a file in UTF-16 is quoted, and one that is not text or not there is not", () => {
  const files = { "a.yml": Buffer.from("\uFEFFkey: é", "utf16le"), "b.xlsx": Buffer.from("PK\x03\x04\0\0") };
  const text = printed(
    files,
    ["a.yml", "b.xlsx", "gone.yml"].map((file) => ({ file, message: file })),
  );
  expect(text.match(/^ +1 \|.*/gm)).toEqual(["   1 | key: é"]);
});

test("no text of a user's can drive the terminal or start a line", () => {
  const hostile = "\x1b[2J\x9b31m\x07\u202e\x7f";
  const text = printed({ [`a${hostile}.csv`]: `x${hostile}` }, [
    { message: `${hostile}\nforged`, hint: `${hostile}\rforged` },
  ]);
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  expect(text).not.toMatch(/^forged/m);
  expect(text).toContain("\\u001b[2J\\u009b31m");
});

test("a fault in thousands of rows is counted, and hides no other", () => {
  const rows = Array.from({ length: 5000 }, (_, index) => ({
    line: index + 2,
    message: `Bad row: column "n": "x${index}" is not a whole number.`,
  }));
  const other = { line: 4000, message: 'Bad row: column "m": "y" is not a whole number.' };
  const text = printed({ "a.csv": "" }, [...rows, other]);
  expect(text.match(/: error:/g)).toHaveLength(9);
  expect(text).toContain("4,992 more errors like this, on lines 10, 11,");
  expect(text).toContain(`a.csv:4000:1: error: ${other.message}`);
  expect(printed({ "a.csv": "" }, rows, { all: true }).match(/: error:/g)).toHaveLength(5000);
});

test("two faults that read alike are counted apart", () => {
  const keys = ["retrys", "shedule"];
  const faults = Array.from({ length: 40 }, (_, index) => ({
    line: index + 1,
    message: `"${keys[index % 2]}" is no key.`,
  }));
  expect(printed({ "a.yml": "" }, faults).match(/^\d+ more errors like this, on lines \d+, \d+/gm)).toEqual([
    "17 more errors like this, on lines 7, 9",
    "17 more errors like this, on lines 8, 10",
  ]);
});

test("check names a file that is slow to load", () => {
  const files = [
    { file: "quick.yml", milliseconds: 20, dags: [1] },
    { file: "slow.yml", milliseconds: 2400, dags: [1, 2] },
  ];
  const report = {
    project: { dags: [1, 2, 3], files },
    diagnostics: [],
    functions: 0,
    loadMs: 2500,
    importMs: 0,
  };
  expect(checkLines(report, (_, text) => text)).toEqual([
    "Loaded 3 DAGs from 2 files in 2.5 s.",
    "slow.yml is slow to load: 2.4 s for 2 DAGs.",
    "No errors.",
  ]);
});
