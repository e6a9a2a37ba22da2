import { describe, expect, test } from "vitest";
import { Diagnostics } from "../../src/compile/diagnostics.js";
import { childOf, nodeFromData, parseYaml, positionOf, valueOfNode } from "../../src/compile/yaml/index.js";
import { DEFAULT_LIMITS } from "../../src/model/limits.js";

function read(text, limits = {}) {
  const diagnostics = new Diagnostics();
  const node = parseYaml(text, "x.yml", { diagnostics, limits: { ...DEFAULT_LIMITS, ...limits } });
  const value = node && valueOfNode(node, diagnostics);
  return { node, value, faults: diagnostics.list.map((d) => `${d.line}:${d.column} ${d.message}`) };
}

describe("scalars", () => {
  test.each([
    ["yes", true],
    ["Off", false],
    ["y", "y"],
    ["~", null],
    ["None", "None"],
    ["08", "08"],
    ["09:30", "09:30"],
    ["0x1F", 31],
    ["-1_000", -1000],
    ["1e3", "1e3"],
    ["1.10", 1.1],
    ["1.0e+3", { $: "float", v: "1000.0" }],
    ["-.inf", { $: "float", v: "-inf" }],
    ["12345678901234567890", { $: "int", v: "12345678901234567890" }],
    ["2025-01-01", { $: "date", v: "2025-01-01" }],
    ["2025-1-1", "2025-1-1"],
    ["2025-01-01 9:00:00.5 +5", { $: "datetime", v: "2025-01-01T09:00:00.500000+05:00" }],
    ["!!str 010", "010"],
    ["!!int 010", 8],
    ["'NO'", "NO"],
    ["!!python/tuple [1]", { $: "tuple", v: [1] }],
    ["{NO: 1, on: 2}", { NO: 1, on: 2 }],
  ])("%s", (text, value) => {
    expect(read(`a: ${text}`)).toMatchObject({ value: { a: value }, faults: [] });
  });

  test.each([
    ["NO", "the boolean false"],
    ["12:30", "the number 750"],
    ["010", "the number 8"],
  ])("bare %s shows both readings", (text, other) => {
    expect(read(`a: ${text}`).faults).toEqual([
      `1:4 Bare ${text} could be the text "${text}" or, as YAML 1.1 reads it, ${other}.`,
    ]);
  });
});

test("own keys beat merged ones, and an earlier merge beats a later one", () => {
  const { value } = read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}");
  expect(value.c).toEqual({ x: 3, y: 1, z: 2 });
});

test("a duplicate key names both lines and spoils only what holds it, aliases included", () => {
  const { node, faults } = read("a: &a\n  x: 1\n  x: 2\nb: {y: 1}\nc: [*a]");
  expect(faults).toEqual(['3:3 "x" is written twice, on lines 2 and 3.']);
  expect(node.entries.map((entry) => entry.value.faulty)).toEqual([true, undefined, true]);
});

test("brackets and quotes may go on at any indentation, as PyYAML allows", () => {
  const { node, value, faults } = read(
    "a:\n  text: |\n    x: [\n  b: [\n  1, # it's ]\n'2'\n  ]\n  c: \"x\ny\"\n  d: {\n  e: 5 }\n",
  );
  expect(faults).toEqual([]);
  expect(value.a).toEqual({ text: "x: [\n", b: [1, "2"], c: "x y", d: { e: 5 } });
  expect(positionOf(childOf(childOf(childOf(node, "a"), "d"), "e"))).toMatchObject({ line: 11, column: 6 });
});

test.each([
  ["a:\n\tb: 1", /^2:1 .*tab/],
  ["a: @daily", /^1:4 .*starts with @ must be in quotes/],
  ["a: */5 * * * *", /^1:4 .*starts with \* must be in quotes/],
  ["a: * * * * *", /^1:4 .*starts with \* must be in quotes/],
  ["a: {{ ds }}", /^1:5 .*starts with \{\{ must be in quotes/],
  ["a: {{ ds }}/x", /^1:4 .*starts with \{\{ must be in quotes/],
  ["a: [${{ row.x }}]", /^1:4 .*must be in quotes/],
  ["a: echo a: b", /^1:4 .*holds ": "/],
  ["a:\n  b: [x\n  c: [y]\n\nd: 1\n", /^2:6 The bracket \[ that opens here is never closed/],
  ['a: "x\nb: 2\nc: "y"', /^1:4 The quote " that opens here is never closed/],
  ['a: "C:\\Users"', /backslash/],
  ["a:\n  b\n    c: 1\n", /^2:3 "b" is not a key/],
  ["a: 1\n<<<<<<< HEAD\nb: 1\n=======\n", /^2:1 .*merge conflict/],
  ["a: 1\n---\nb: 2", /^3:1 A second YAML document/],
  ["a: &base 1\nb: *bsae", /^2:4 .*Did you mean "base"/],
  ["a: &a [*a]", /No anchor &a ends before/],
  ["a: !!python/object/apply:os.system [ls]", /cannot be used here/],
  ["```yaml\na: 1\n```", /^1:1 .*code fence/],
  ["a:\n  b:\u00a0x\n  c: 1", /^2:5 .*no-break space/],
  ["a: caf\uFFFD", /^1:7 .*not UTF-8/],
])("%j gets its cause", (text, cause) => {
  expect(read(text).faults).toEqual([expect.stringMatching(cause)]);
});

test("limits count what aliases stand for", () => {
  const deep = "a: &a [[[1]]]\nb: [[[*a]]]";
  expect(read(deep, { config_depth: 7 }).faults).toEqual([]);
  expect(read(deep, { config_depth: 6 }).faults[0]).toContain("limits.config_depth");
  expect(read("[".repeat(5000)).faults[0]).toContain("limits.config_depth");
  const long = `a: &a ${"x".repeat(6400)}\nb: [${"*a,".repeat(10)}]`;
  expect(read(long, { config_nodes: 1000 }).faults[0]).toContain("limits.config_nodes");
});

test("plain data reads back as it is", () => {
  const diagnostics = new Diagnostics();
  const context = { diagnostics, limits: DEFAULT_LIMITS };
  const data = { a: ["NO", "010", 1e-7, null, true], b: { c: "" } };
  const at = { file: "<config>", line: 1, column: 1 };
  expect(valueOfNode(nodeFromData(data, at, context), diagnostics)).toEqual(data);
  expect(nodeFromData({ f() {} }, at, context)).toBeUndefined();
  expect(diagnostics.list).toMatchObject([
    { file: "<config>", message: expect.stringContaining("function") },
  ]);
});
