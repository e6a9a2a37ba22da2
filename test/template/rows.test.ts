import { describe, expect, test } from "vitest";
import {
  checkExpression,
  checkTemplate,
  evaluateCondition,
  renderRows,
  templateUses,
  valueText,
} from "../../src/template/index.js";
import { template } from "./scope.js";

describe("renderRows", () => {
  const row = {
    symbol: "NA",
    code: "0700",
    retries: 2,
    tags: ["a"],
    items: 5,
    nothing: null,
    text: "{{ ds }} ${{ 1 }} $HOME",
  };

  test.each([
    ["ticker_${{ row.symbol | lower }}", "ticker_na"],
    ["${{ row.retries }}", 2],
    ["${{row.retries * 1.0}}", { $: "float", v: "2.0" }],
    ["${{ row.tags + ['b'] }}", ["a", "b"]],
    ["${{ row.nothing }}", null],
    ["${{ row.code }}", "0700"],
    ["${{ row.retries }}\n", "2\n"],
    [" ${{ row.retries }}", " 2"],
    ["${{ row.retries }}${{ row.retries }}", "22"],
    ["${{-1}}", -1],
    ["${{ {1: {'$': 2}} }}", { $: "dict", v: [[1, { $: "dict", v: [["$", 2]] }]] }],
    ["{{ ds }} {% if %} {# $HOME ${{ row.symbol }}", "{{ ds }} {% if %} {# $HOME NA"],
    ["a ${{ row.text }}", "a {{ ds }} ${{ 1 }} $HOME"],
    ["${{ '${{' }} matrix.os }}", "${{ matrix.os }}"],
    ["$${{ row.retries }}", "$2"],
    ["${{ row.items }} ${{ row.items() | length }}", "5 7"],
  ])("%j", (source, expected) => {
    expect(renderRows(source, { row })).toEqual(expected);
  });

  test.each([
    { $: "int", v: "-12345678901234567890" },
    { $: "float", v: "1e+22" },
    { $: "float", v: "-inf" },
    { $: "date", v: "2026-03-15" },
    { $: "time", v: "01:02:03.000004" },
    { $: "datetime", v: "2026-03-15T01:02:03.000004" },
    { $: "datetime", v: "2026-11-01T01:30:00-05:00", zone: "America/New_York" },
    { $: "timedelta", v: [-1, 2, 3] },
    { $: "decimal", v: "1.10" },
    { $: "uuid", v: "00000000-0000-4000-8000-000000000000" },
    { $: "bytes", v: "AP8=" },
    { $: "tuple", v: [1, { $: "set", v: [2] }] },
    {
      $: "dict",
      v: [
        ["__proto__", 1],
        ["2", 2],
      ],
    },
  ])("%j passes through unchanged", (value) => {
    expect(renderRows("${{ row }}", { row: value })).toEqual(value);
  });

  test("dates from a row have their methods", () => {
    expect(
      renderRows("${{ row.add(days=1).strftime('%d %b') }}", { row: { $: "date", v: "2026-02-28" } }),
    ).toBe("01 Mar");
  });

  test.each([
    ["a ${{ row.symbl }}", 'There is no key "symbl". Did you mean "symbol"?', 10],
    ["${{ rwo.symbol }}", '"rwo" is undefined. Did you mean "row"?', 4],
    ["${{ ds }}", '"ds" is undefined. ${{ }} reads only rows.', 4],
    ["${{ row.tags | random }}", "same every time", 15],
  ])("%j fails", (source, message, offset) => {
    expect(() => renderRows(source, { row })).toThrow(
      expect.objectContaining({ message: expect.stringContaining(message), offset }),
    );
  });
});

test("a condition follows Python's truth", () => {
  const rows = { row: { region: "EU", size: 0, tags: [] } };
  expect(evaluateCondition(" row.region in ['EU', 'US'] and not row.size\n", rows)).toBe(true);
  expect(evaluateCondition("row.tags", rows)).toBe(false);
  expect(() => evaluateCondition("row.region > 1", rows)).toThrow("| int");
  expect(() => evaluateCondition("row.absent", rows)).toThrow("no key");
});

test("valueText is Python's str()", () => {
  expect(valueText("a")).toBe("a");
  expect(valueText([null, true, { $: "float", v: "1.0" }, { a: "it's" }])).toBe(
    `[None, True, 1.0, {'a': "it's"}]`,
  );
  expect(
    valueText([
      { $: "decimal", v: "1.10" },
      { $: "bytes", v: "YScK/w==" },
    ]),
  ).toBe(`[Decimal('1.10'), b"a'\\n\\xff"]`);
  expect(valueText({ $: "datetime", v: "2026-03-15T00:00:00.000+00:00" })).toBe("2026-03-15 00:00:00+00:00");
});

describe("checking", () => {
  test.each([
    ["a {{ ds ", "{{ is never closed by }}.", 2],
    ["{{ 1 + }}", 'Expected a value, but found "}}".', 7],
    ["a\n{% if x %}", "This block has no {% endif %}.", 2],
    ["{% for x in y %}{% endfro %}", 'Unexpected tag "endfro". Did you mean "endfor"?', 16],
    ["{% if a = 1 %}{% endif %}", 'To compare, write "==".', 8],
    ["echo ${#a}", "inside {% raw %}", 6],
    ["{{ f({{ ds }}) }}", "Tags do not nest", 5],
    ["{{ ‘a’ }}", "straight quotes", 3],
    ["{% extends 'a' %}", "not supported", 0],
  ])("%j", (source, message, offset) => {
    expect(checkTemplate(template(source))).toMatchObject({
      message: expect.stringContaining(message),
      offset,
    });
  });

  test("only syntax is checked, and only the syntaxes that are on", () => {
    expect(checkTemplate(template("{{ missing | unknown }}"))).toBeUndefined();
    expect(checkTemplate(template("{{ ${{", { jinja: false }))).toBeUndefined();
    expect(checkTemplate(template("{{ ${{", { jinja: false, rows: true }))?.offset).toBe(3);
    expect(checkExpression("row.a == 1")).toBeUndefined();
    expect(checkExpression("row.a 1")?.offset).toBe(6);
    expect(checkExpression("")?.message).toContain("Expected a value");
  });
});

describe("templateUses", () => {
  const uses = (source, flags = { rows: true }) => templateUses(template(source, flags));
  const none = { jinja: false, rows: false, env: false, whole: false };

  test.each([
    ["plain $5 {a}", {}],
    ["{{ ds }}", { jinja: true }],
    ["{# note #}", { jinja: true }],
    ["{% raw %}${{ row }}{% endraw %}", { jinja: true }],
    ["${{ row }}", { rows: true, whole: true }],
    ["${HOME}/${{ row }}", { rows: true, env: true }],
    ["{{ ds ${{ row }}", { jinja: true, rows: true }],
  ])("%j", (source, expected) => {
    expect(uses(source)).toMatchObject({ ...none, ...expected });
  });

  test("a syntax that is off does not count", () => {
    expect(uses("${{ row }}", {})).toMatchObject({ ...none, jinja: true });
    expect(uses("{{ ds }}", { jinja: false })).toMatchObject(none);
  });

  test("it lists the columns that are read, with their offsets", () => {
    expect(uses("{% if a %}${{ row.b.upper() ~ outer['c d'][row.e] }}{% endif %}").reads).toEqual([
      { name: "row", column: "b", offset: 18 },
      { name: "outer", column: "c d", offset: 36 },
      { name: "row", column: "e", offset: 47 },
    ]);
    expect(uses("${{ range(row.upper() | length) }}").reads).toEqual([{ name: "row", offset: 10 }]);
  });

  test.each([
    "row.a | default(1)",
    "row.get('a')",
    "row.a if row.a is defined else 1",
    "'a' in row and row.a",
  ])("%s allows for a missing column", (expression) => {
    const columns = uses(`\${{ ${expression} }}`).reads.filter(({ column }) => column !== undefined);
    expect(new Set(columns.map(({ column, optional }) => `${column} ${optional}`))).toEqual(
      new Set(["a true"]),
    );
  });
});
