import { describe, expect, test } from "vitest";
import { checkTemplate, TemplateError, templateUses } from "../../src/template/index.js";
import { attempt, command, sql, template, value } from "./scope.js";

describe("a template reaches nothing of the host", () => {
  const owners = [
    "ds",
    "1",
    "1.5",
    "[]",
    "{}",
    "()",
    "none",
    "params",
    "range",
    "ds.upper",
    "macros",
    "macros.datetime",
    "logical_date",
  ].concat([
    "macros.timedelta()",
    "dag",
    "dag.timezone",
    "task",
    "ti",
    "dag_run",
    "var",
    "namespace()",
    "row",
    "cycler(1)",
  ]);
  const names = [
    "constructor",
    "__proto__",
    "prototype",
    "toString",
    "valueOf",
    "hasOwnProperty",
    "__class__",
    "length",
  ].concat([
    "call",
    "apply",
    "typeName",
    "source",
    "table",
    "rules",
    "clock",
    "micros",
    "value_",
    "origin",
    "inputs",
  ]);

  test.each(owners)("from %s", (owner) => {
    const source = names.map(
      (name) =>
        `{{ (${owner}).${name} is defined or (${owner})['${name}'] is defined or (${owner}) | attr('${name}') is defined }}`,
    );
    expect(value(source.join(""), { rows: { row: { a: 1 } } })).toBe("False".repeat(names.length));
  });

  test.each(["constructor", "__proto__", "toString", "process", "globalThis", "require", "this"])(
    "by the name %s",
    (name) => {
      expect(
        value(`{{ ${name} is defined }}`, { rows: { row: 1 }, templates: { macros: {} }, added: {} }),
      ).toBe("False");
      expect(() => value(`{{ 1 | ${name} }}`)).toThrow("There is no filter");
      expect(() => value(`{{ 1 is ${name} }}`)).toThrow("There is no test");
      expect(() => value(`{% ${name} %}`)).toThrow("Unexpected tag");
    },
  );

  test("by setting a key", () => {
    const rendered = value("{% set d = {} %}{% do d.update({'__proto__': {'polluted': 1}}) %}{{ d }}", {
      templates: { native: true },
    });
    expect(rendered).toEqual({ $: "dict", v: [["__proto__", { polluted: 1 }]] });
    expect({}.polluted).toBeUndefined();
  });

  test.each(["../secret", "a/../../secret", "a\\\\b"])("by including %s", (name) => {
    expect(() => value(`{% include '${name}' %}`, { lookups: { file: () => "read" } })).toThrow(
      "outside the search path",
    );
  });
});

describe("a template is refused past a bound", () => {
  const SIZE = "limits.template_bytes";
  const twice = (start, doubled) =>
    `{% set n = namespace(v=${start}) %}{% for i in range(99) %}{% set n.v = ${doubled} %}{% endfor %}`;

  test.each(
    [
      ["{{ 'a' * 10 ** 12 }}", SIZE],
      ["{{ 'a'.ljust(10 ** 30) }}", SIZE],
      ["{{ '{:999999999999}'.format(1) }}", SIZE],
      ["{{ '%.999999999f' % 1 }}", SIZE],
      ["{{ ('a' * 9999).replace('a', 'b' * 9999) }}", SIZE],
      ["{{ range(9999) | join('a' * 9999) }}", SIZE],
      ["{{ [[[1]]] | tojson(indent=10 ** 9) }}", SIZE],
      ["{% for i in range(99999) %}{{ 'a' * 999 }}{% endfor %}", SIZE],
      [twice("'a'", "n.v ~ n.v"), SIZE],
      [`${twice("1", "[n.v, n.v]")}{{ n.v }}`, SIZE],
      [`${twice("1", "(n.v, n.v)")}{{ {n.v: 1} }}`, "steps"],
      [twice("[1]", "n.v + n.v"), "steps"],
      ["{{ [1] * 10 ** 12 }}", "steps"],
      ["{{ ('a' * 900000).rfind('a' * 9999 ~ 'b') }}", "steps"],
      ["{% for i in range(99999) %}{% do {(10 ** 4000,): 1} %}{% endfor %}", "steps"],
      ["{{ [1] | batch(10 ** 12, 0) }}", "steps"],
      ["{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}", "steps"],
      ["{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(40) }}", "steps"],
      ["{{ 9 ** (9 ** 9) }}", "4300 digits"],
      [twice("9", "n.v * n.v"), "4300 digits"],
      [`{{ ${"9".repeat(12_000)} }}`, "4300 digits"],
      ["{{ ('9' * 99999) | int }}", "4300 digits"],
      ["{{ 1 | round(-(10 ** 9)) }}", "4300 digits"],
      ["{{ range(10 ** 9) }}", "100,000 items"],
      ["{% include 'self' %}", "deep"],
      ["{% set l = [] %}{% do l.append(l) %}{{ l }}", "deep"],
      [`{{ ${"(".repeat(12_000)} }}`, "deep"],
      [`{{ ${"-".repeat(12_000)}1 }}`, "deep"],
      [`{{ 1${" + 1".repeat(12_000)} }}`, "deep"],
      ["{% if 1 %}".repeat(12_000), "deep"],
    ].map(([source, reason]) => [source.slice(0, 90), source, reason]),
  )("%s", (_, source, reason) => {
    const given = { files: { self: "{% include 'self' %}" }, limits: { template_bytes: 1_000_000 } };
    expect(attempt(() => value(source, given)).message).toContain(reason);
  });

  test("the size limit counts bytes, after quoting", () => {
    const limits = { template_bytes: 10 };
    expect(value("{{ 'é' * 5 }}", { limits })).toBe("ééééé");
    expect(() => value("{{ 'é' * 6 }}", { limits })).toThrow(
      "past the limit of 10 (setting limits.template_bytes)",
    );
    expect(() => command("p {{ row }}", { limits, rows: { row: "'''" } })).toThrow(SIZE);
    expect(() => sql("'{{ row }}'", { limits, rows: { row: "'''''" } })).toThrow(SIZE);
  });

  test("large honest work fits in the default bounds", () => {
    const outputs = { up: Array.from({ length: 10_000 }, (_, id) => ({ id, name: `it's ${id}` })) };
    const source =
      "values {% for r in ti.xcom_pull('up') %}({{ r.id }}, '{{ r.name }}'){{ ',' if not loop.last }}{% endfor %}";
    expect(sql(source, { outputs }).endsWith(",(9999, 'it''s 9999')")).toBe(true);
    expect(
      command("p {{ ti.xcom_pull('up') | map(attribute='name') | join(' ') }}", { outputs }).endsWith(
        ` 'it'\\''s 9999'`,
      ),
    ).toBe(true);
  });

  test("an input is read once, however often it is named", () => {
    const ids = Array.from({ length: 5000 }, (_, id) => id);
    const lengths = "dag_run.conf.ids | length + task.params.ids | length + ti.xcom_pull('up') | last";
    const source = `p {% for id in row %}{{ ${lengths} if loop.index == row | length }}\${{ row[1] - 1 or '' }}{% endfor %}`;
    expect(command(source, { rows: { row: ids }, conf: { ids }, outputs: { up: ids } })).toBe("p 14999");
  });

  test("a long chain, or a deep script, exhausts no stack", () => {
    const chain = template(`\${{ row${".a".repeat(12_000)} }}`, { rows: true });
    expect(checkTemplate(chain)).toBeUndefined();
    expect(templateUses(chain).reads).toHaveLength(1);
    expect(
      attempt(() => command(`p ${'"$('.repeat(12_000)}{{ row }}`, { rows: { row: "a b" } })),
    ).toBeInstanceOf(TemplateError);
  });
});
