import { expect, test } from "vitest";
import { checkRows } from "../../src/core/rows.js";

test("a cell that makes a pattern run away fails its own row only", () => {
  const columns = [{ name: "name", type: "string", required: true, pattern: "^(\\w+\\s?)*$" }];
  const names = [
    "Acme",
    `${"a".repeat(60)}!`,
    "Acme Holdings of Oslo and Bergen",
    `${"b".repeat(60)}!`,
    "No!",
  ];
  const { rows } = checkRows(
    names.map((name) => ({ name })),
    { as: "row", columns },
  );
  expect(rows.map(({ error }) => error?.match(/takes too long|does not match/)[0])).toEqual([
    undefined,
    "takes too long",
    undefined,
    "takes too long",
    "does not match",
  ]);
});
