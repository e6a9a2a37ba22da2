import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cellReader } from "../../src/core/cells.js";
import { readDate } from "../../src/core/dates.js";
import { parseDuration } from "../../src/core/duration.js";
import { Fault } from "../../src/core/reading.js";

/** A whole column's values, with a message in place of each fault. */
function read(column, cells) {
  const reader = cellReader(
    { name: "c", required: true, ...(column.type ? column : { type: column }) },
    cells,
  );
  return cells.map(reader).map((value) => (value instanceof Fault ? value.reason : value));
}
const date = (v) => ({ $: "date", v });
const fault = (words) => expect.stringContaining(words);

describe("durations", () => {
  test.each([
    ["90", 90],
    ["1.5", 1.5],
    ["5m", 300],
    [" 2 Hours ", 7200],
    ["1h30m", 5400],
    ["1H30M", 5400],
    ["1.5h", 5400],
    ["1 day 2 hours", 93_600],
    ["1 day, 2 hours and 5 minutes", 93_900],
    ["300ms", 0.3],
    ["2w", 1_209_600],
    ["PT5M", 300],
    ["P1DT2H", 93_600],
    ["01:30:00", 5400],
    ["36:00:00", 129_600],
    ["1 day, 2:00:00", 93_600],
  ])("%s is %d seconds", (text, seconds) => expect(parseDuration(text)).toBe(seconds));

  test.each([
    "",
    "m",
    "-5m",
    "5x",
    "1h30",
    "5m5m",
    "P",
    "PT",
    "P1M",
    "1M",
    "1 month",
    "12:30",
    "1:75:00",
    "1,5h",
  ])("%j is none", (text) => expect(parseDuration(text)).toBeUndefined());

  test("a cell becomes seconds, or is told how to mend it", () => {
    expect(read("duration", ["5m", 90, { $: "timedelta", v: [1, 5, 0] }, "12:30", "1M", "2 months"])).toEqual(
      [
        300,
        90,
        86_405,
        'column "c": "12:30" could be hours or minutes: write 12h30m or 12m30s',
        fault("could be minutes or months"),
        fault("no fixed length"),
      ],
    );
  });
});

describe("dates", () => {
  test.each([
    "2025-01-05",
    "2025-1-5",
    "2025/01/05",
    "20250105",
    "5 Jan 2025",
    "05-JAN-2025",
    "January 5th, 2025",
    "Jan 05, 2025",
    "Sun, 5 January 2025",
    "05.01.2025",
    "2025-01-05T00:00:00.000Z",
    "2025-01-05 00:00",
    "２０２５-０１-０５",
  ])("%s", (text) => expect(readDate(text)).toBe("2025-01-05"));

  test.each(["2025-02-29", "2025-13-01", "31/31/2025", "5 Jax 2025", "01/02/2025", "soon", ""])(
    "%j is none",
    (text) => expect(readDate(text)).toBeInstanceOf(Fault),
  );

  test("one cell settles the order for its column", () => {
    expect(read("date", ["01/02/2025", "31/12/2025"])).toEqual([date("2025-02-01"), date("2025-12-31")]);
    expect(read("date", ["1/2/2025 12:00 AM", "12/31/2025"])).toEqual([
      date("2025-01-02"),
      date("2025-12-31"),
    ]);
  });

  test("what the column leaves open is refused with both readings", () => {
    expect(read("date", ["01/02/2025", "03/03/2025"])).toEqual([
      'column "c": "01/02/2025" could be day first or month first: write 2025-02-01 or 2025-01-02',
      date("2025-03-03"),
    ]);
    expect(read("date", ["31/12/2025", "12/31/2025", "01/02/2025"])).toEqual([
      date("2025-12-31"),
      date("2025-12-31"),
      fault("both orders"),
    ]);
  });

  test("nothing is guessed or dropped", () => {
    expect(read("date", ["31/12/25", "45662", "2025-01-05 09:30"])).toEqual([
      fault("four-digit year"),
      fault("spreadsheet's day number"),
      fault("time of day"),
    ]);
  });

  test("a typed date passes", () => {
    const midnight = { $: "datetime", v: "2024-02-29T00:00:00+00:00" };
    expect(read("date", [date("2024-02-29"), midnight])).toEqual([date("2024-02-29"), date("2024-02-29")]);
  });
});

describe("numbers", () => {
  test.each([
    ["1,234.5", 1234.5],
    ["1.234,5", 1234.5],
    ["1\u00a0234,5", 1234.5],
    ["1'234.5", 1234.5],
    ["1,23,456.5", 123_456.5],
    ["1,234,567", 1_234_567],
    ["0,125", 0.125],
    ["1.234", 1.234],
    [".5", 0.5],
    ["12.0", 12],
    ["1.5E+3", 1500],
    ["\u22123.5", -3.5],
    ["(3.5)", -3.5],
    ["3.5-", -3.5],
    ["１２", 12],
  ])("%s is %d", (text, number) => expect(read("number", [text])).toEqual([number]));

  test.each(["NaN", "inf", "5%", "$5", "1,2,3", "0x10", "--5", "-", "1e999"])("%s is none", (text) =>
    expect(read("number", [text])).toEqual([fault(`"${text}" is`)]),
  );

  test("one cell settles the decimal mark for its column", () => {
    expect(read("number", ["1,234", "1.234", "0,5"])).toEqual([1.234, 1234, 0.5]);
    expect(read("number", ["1,234", "1.234", "0.5"])).toEqual([1234, 1.234, 0.5]);
    expect(read("integer", ["1.000", "1.000.000"])).toEqual([1000, 1_000_000]);
  });

  test("what the column leaves open is refused with both readings", () => {
    expect(read("number", ["1,234"])).toEqual([
      'column "c": "1,234" could be 1234 or 1.234: write 1234 or 1.2340',
    ]);
    expect(read("integer", ["1.000"])).toEqual([fault("could be 1000 or 1")]);
    expect(read("number", ["0,5", "0.5", "1.234"])).toEqual([0.5, 0.5, fault("both decimal marks")]);
  });

  test("a typed number owes nothing to the text beside it", () => {
    expect(read("number", [1.234, "0,5", { $: "decimal", v: "1.234" }])).toEqual([1.234, 0.5, 1.234]);
  });

  test("integers keep every digit, or are refused", () => {
    const cells = [
      "007",
      "1,000",
      "12.0",
      { $: "float", v: "3.0" },
      "9007199254740993",
      "1.5",
      "1.23457E+11",
      true,
    ];
    expect(read("integer", cells)).toEqual([
      7,
      1000,
      12,
      3,
      { $: "int", v: "9007199254740993" },
      fault("not a whole number"),
      fault("lost digits"),
      fault("not a whole number"),
    ]);
  });

  test("a column reads back from any of the usual locales", () => {
    const amounts = fc.array(fc.integer({ min: -1e9, max: 1e9 }).map((cents) => cents / 100));
    const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE");
    const property = fc.property(amounts, locales, (numbers, locale) => {
      const format = new Intl.NumberFormat(locale, { minimumFractionDigits: 2 });
      expect(read("number", numbers.map(format.format))).toEqual(numbers);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("other columns", () => {
  test("text stays as it is", () => {
    expect(read("string", ["NA", "ON", "0700", "null", 700, [1]])).toEqual([
      ...["NA", "ON", "0700", "null", "700"],
      fault("is not text"),
    ]);
  });

  test("booleans", () => {
    expect(read("boolean", ["TRUE", "y", "0", "Off", false, "ture"])).toEqual([
      ...[true, true, false, false, false],
      fault("neither true nor false"),
    ]);
  });

  test("JSON", () => {
    expect(read("json", ['{"a": [1.0]}', { b: 1 }, "{a}", "[".repeat(100_000)])).toEqual([
      { a: [{ $: "float", v: "1.0" }] },
      { b: 1 },
      fault("is not JSON"),
      fault("nested too deeply"),
    ]);
  });

  test("an empty cell takes the default, or null, or is a fault", () => {
    const empties = ["", " ", null, undefined];
    expect(read({ type: "integer", default: 0 }, empties)).toEqual([0, 0, 0, 0]);
    expect(read({ type: "integer", required: false }, empties)).toEqual([null, null, null, null]);
    expect(new Set(read("integer", empties))).toEqual(new Set(['column "c" needs a value']));
  });

  test("an enum gives the author's spelling", () => {
    expect(read({ type: "string", enum: ["daily", "Up", "UP"] }, ["Daily ", "UP", "up", "dialy"])).toEqual([
      "daily",
      "UP",
      fault("is not one of"),
      'column "c": "dialy" is not one of daily, Up, UP. Did you mean "daily"?',
    ]);
  });

  test("a pattern", () => {
    expect(read({ type: "string", pattern: "^[A-Z\\_]+$" }, ["A_B", "a", "A\n"])).toEqual([
      "A_B",
      fault("does not match"),
      fault("does not match"),
    ]);
    expect(read({ type: "string", pattern: "^\\p{L}+$" }, ["Türkiye"])).toEqual(["Türkiye"]);
  });
});
