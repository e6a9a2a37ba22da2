import { expect, test } from "vitest";
import { LogText } from "../../ui/src/views/task/log-text.js";

function logOf(text, chunkBytes = Infinity) {
  const log = new LogText();
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkBytes) log.add(bytes.subarray(at, at + chunkBytes));
  return log;
}

const linesOf = (log) => Array.from({ length: log.count }, (_, index) => log.line(index));

test.each([1, 3, Infinity])("a log reads as a terminal would leave it, in chunks of %d bytes", (size) => {
  const log = logOf("späť\r\n\n\x1b[31mred\x1b[0m\n10%\r55%\r100%\nnot ended", size);
  expect(linesOf(log)).toEqual(["späť", "", "red", "100%", "not ended"]);
});

test.each([999, Infinity])(
  "a very long line is cut into rows and loses nothing, in chunks of %d bytes",
  (size) => {
    const line = "0123456789".repeat(1001);
    const lines = linesOf(logOf(`${line}\nnext\n`, size));
    expect(lines.map(({ length }) => length)).toEqual([4000, 4000, 2010, 4]);
    expect(lines.join("")).toBe(`${line}next`);
  },
);

test("a search takes its words as text, in any letter case", () => {
  const log = logOf("a.b (1)\naxb (1)\nA.B (1) again");
  expect(log.search("a.b (")).toEqual([0, 2]);
});

test("past its limit it lets the first lines go, and counts them", () => {
  const log = logOf(`${"\n".repeat(510_000)}last\n`);
  expect(log.count).toBeLessThanOrEqual(500_000);
  expect(log.dropped + log.count).toBe(510_001);
  expect(log.line(log.count - 1)).toBe("last");
});
