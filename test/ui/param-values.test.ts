import { expect, test } from "vitest";
import { printExact } from "../../ui/src/api/client.js";
import { readParam } from "../../ui/src/views/dag/param-values.js";

const param = (usual, schema = {}) => ({
  name: "p",
  description: null,
  required: false,
  default: usual,
  schema,
});

test.each([
  [param(7), "7", ""],
  [param(7), " 8 ", "8"],
  [param(0.5), "1.0", "1.0"],
  [param("a"), "", '""'],
  [param("a"), "true", '"true"'],
  [param(7, { type: ["integer", "null"] }), "", "null"],
  [param(null, { type: ["string", "null"] }), "", ""],
  [param(1, { enum: [1, "1"] }), '"1"', '"1"'],
])("%j, given %j, puts %j in the conf", (described, text, json) => {
  const { value, error } = readParam(described, text);
  expect([printExact(value), error]).toEqual([json, undefined]);
});

test.each([
  [param(7), "1,5", "Give a number"],
  [param(7), "", "Give a value"],
  [param(7, { type: "integer" }), "1.5", "integer"],
  [param([]), "[a]", "not JSON"],
  [param("ab", { pattern: "^a" }), "b", "pattern"],
  [param("ab", { pattern: "(?P<a>b)" }), "b", "cannot be checked"],
])("%j refuses %j", (described, text, words) => {
  expect(readParam(described, text).error).toContain(words);
});
