import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/scratch-folder.js";
import { load, sheetRow, workbookOf } from "./support.js";

// FUZZ_RUNS and FUZZ_SEED make a longer or another search.
const SEARCH = { numRuns: Number(process.env.FUZZ_RUNS ?? 300), seed: Number(process.env.FUZZ_SEED ?? 1) };

const RULES =
  "key: id\nwhere: row.on\ncolumns: {on: boolean, n: number, day: date, wait: duration, extra: json}";
const CELLS = { id: "a", on: "yes", n: "1,234.5", day: "31/12/2025", wait: "5m", extra: "[1]" };
const [NAMES, VALUES] = [Object.keys(CELLS), Object.values(CELLS)];
const JSON_ROW = JSON.stringify(CELLS);
const SAMPLES = {
  "t.csv": `Title\n${NAMES}\n${VALUES.map((value) => `"${value}"`)}\nb,no,1,2025-01-05,90,{}\n`,
  "t.json": `{"rows": [\n${JSON_ROW},\n{"id": 7, "n": 1.5e3, "extra": {"a": [null]}}]}`,
  "t.jsonl": `${JSON_ROW}\n{"id": 7, "on": true}\n`,
  "t.yml": `a: &a ${JSON_ROW}\nb:\n  <<: *a\n  id: NO\n  day: 2025-01-05\n`,
  "t.xlsx": `${sheetRow(...NAMES)}${sheetRow(...VALUES)}<row r="5"><c r="A5" s="1"><v>7</v></c></row><mergeCell ref="B2:B5"/>`,
};
const BLOCK = `rows: {file: t.csv}\n${RULES.replace("number", "{type: number, enum: [1], default: 1, pattern: '1'}")}`;

const PIECES = [
  ..."\"',;\t\n\r\0#[]{}:-.&*!$ 09e\\é",
  "\ufeff",
  "\ud800",
  "__proto__",
  "sep=;",
  "null",
  "1e999",
  ' t="s"',
  "<c>",
];
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), fc.constantFrom("", ...PIECES)), { maxLength: 6 });

function mangle(text, changes) {
  return changes.reduce((result, [place, length, piece]) => {
    const at = place % (result.length + 1);
    return result.slice(0, at) + piece + result.slice(at + length);
  }, text);
}

/** Nothing was thrown, whatever was refused was explained, and each fault has a place. */
function expectOrderly({ forEach, checked, rows, errors }) {
  if (!forEach || rows.length < checked.length) expect(errors).not.toEqual([]);
  for (const error of errors) expect(error).toMatch(/^[^:]+:[1-9]\d* \S/);
  expect(errors.join()).not.toMatch(/\[object |Cannot read propert|is not a function|is not iterable/);
}

test.each(Object.entries(SAMPLES))("a mangled %s gives rows or a message", (name, sample) => {
  const root = scratchFolder();
  const property = fc.property(edits, fc.constantFrom("", RULES), (changes, rules) => {
    const text = mangle(sample, changes);
    writeFileSync(join(root, name), name === "t.xlsx" ? workbookOf(text) : text);
    expectOrderly(load(`rows: ${name}\n${rules}`, {}, { root }));
  });
  fc.assert(property, SEARCH);
});

test("a damaged zip gives rows or a message", () => {
  const root = scratchFolder();
  const whole = workbookOf(SAMPLES["t.xlsx"]);
  const property = fc.property(
    fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { maxLength: 4 }),
    (changes) => {
      const bytes = Buffer.from(whole);
      for (const [at, byte] of changes) bytes[at] = byte;
      writeFileSync(join(root, "t.xlsx"), bytes);
      expectOrderly(load("rows: t.xlsx", {}, { root }));
    },
  );
  fc.assert(property, SEARCH);
});

test("a mangled block gives rows or a message", () => {
  const root = scratchFolder({ "t.csv": SAMPLES["t.csv"] });
  fc.assert(
    fc.property(edits, (changes) => expectOrderly(load(mangle(BLOCK, changes), {}, { root }))),
    SEARCH,
  );
});
