import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FILTERS } from "../../src/template/filters/index.js";
import { TESTS } from "../../src/template/filters/tests.js";
import { TemplateError, templateUses } from "../../src/template/index.js";
import { DICT_METHODS, LIST_METHODS } from "../../src/template/python/collection-methods.js";
import { STRING_METHODS } from "../../src/template/python/string-methods.js";
import { MOMENT_ATTRIBUTES } from "../../src/template/time/attributes.js";
import { attempt, command, sql, template, value } from "./scope.js";

// One batch by default. FUZZ_SECONDS=600 goes on with new seeds for ten minutes.
const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
const firstSeed = Number(process.env.FUZZ_SEED ?? 20260315);
const BATCH = 1500;

/** Only outside values hold this. In a shell comment it is blanked out, unless it passes for the author's. */
const MARK = "¤";

const recorded = JSON.parse(readFileSync(new URL("recorded/results.json", import.meta.url), "utf8")).cases;
const given = {
  rows: {
    row: {
      text: ` ${MARK}%s{} ${MARK}`,
      n: -3,
      list: [MARK, 1.5, null],
      [MARK]: { a: MARK },
      day: { $: "date", v: "2026-03-15" },
      cost: { $: "decimal", v: "1.10" },
      blob: { $: "bytes", v: "YQ==" },
    },
  },
  params: {
    n: 7,
    name: "ada",
    sizes: [3, 1, 2],
    words: ["b", "A"],
    record: { a: [1] },
    people: [{ name: "a", age: 1 }],
  },
  conf: { text: MARK },
  outputs: { up: [MARK] },
  variables: { a: `["${MARK}"]` },
  files: { "part.sql": "{{ row.text }}" },
  limits: { template_bytes: 100_000 },
};

const pick = (...options) => fc.constantFrom(...options.flat());
const words = (text) => text.split(" ");

const atom = pick(
  words(
    "0 1 -1 2 64 9999 10**18 10**400 0.0 1.5 -2.5 1e308 1e-320 'nan'|float 'inf'|float true none missing",
  ),
  words(
    "'' 'a' '😀' '%s' '%d' '%c' '%*.*f' '{}' '{:,}' '{:09.2e}' '{0.a[0]}' '%Y%j%Z%V' 'YYYY' 'day' 'Asia/Tokyo' 'upper' 'odd' 'a.0'",
  ),
  words(
    "[] {} () ds row row.text row.text row.n row.list row.day row.cost row.blob params params.people dag_run.conf logical_date",
  ),
  words(
    "task ti.xcom_pull('up') var.json.a macros.timedelta(1.5) macros.datetime(9999,12,31) macros.datetime(1,1,1) logical_date.time() range(3)",
  ),
);
const methodNames = [
  ...STRING_METHODS.keys(),
  ...LIST_METHODS.keys(),
  ...DICT_METHODS.keys(),
  ...MOMENT_ATTRIBUTES,
  "format",
];
const member = pick(methodNames);
const callee = pick(
  words("range dict namespace cycler joiner ti.xcom_pull var.value.get"),
  words(
    "ds_add ds_format datetime timedelta json.dumps json.loads datetime.strptime datetime.fromtimestamp datetime.fromisoformat dateutil.relativedelta.relativedelta dateutil.relativedelta.MO",
  ).map((name) => `macros.${name}`),
);
const keyword = pick("", "", "", "", words("days= months= weekday= year= attribute= default= indent= * **"));

const { expression } = fc.letrec((tie) => {
  const inner = tie("expression").map((text) => `(${text})`);
  const args = fc
    .array(fc.tuple(keyword, inner), { maxLength: 3 })
    .map((all) => `(${all.map((arg) => arg.join("")).join()})`);
  const join = (...parts) =>
    fc
      .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
      .map((all) => all.join(" "));
  return {
    expression: fc.oneof(
      { maxDepth: 3, depthSize: "xsmall" },
      { arbitrary: atom, weight: 4 },
      join(inner, pick(words("+ - * / // % ** ~ == < in and or")), inner),
      join(inner, "|", pick([...FILTERS.keys()])),
      join(inner, "|", pick([...FILTERS.keys()]), args),
      join(inner, "is", pick([...TESTS.keys()]), args),
      join(inner, ".", member, args),
      join(inner, "[", inner, pick("", ":", "::-1"), "]"),
      join(callee, args),
      join("[", inner, ",", inner, "]"),
      join("{", inner, ":", inner, "}"),
    ),
  };
});

const generated = fc
  .tuple(
    pick(
      "{{ A }}",
      "{{ A }}",
      "${{ A }}",
      "{% for x in A %}{{ x }}{{ B }}{% endfor %}",
      "{% set x = A %}{% do x.append(x) %}{{ [x, B] }}",
    ),
    expression,
    expression,
  )
  .map(([shape, one, other]) => shape.replace(/[AB]/g, (name) => (name === "A" ? one : other)));

const recordedSource = pick(recorded.map(({ source }) => source));
const mutated = fc
  .tuple(
    recordedSource,
    fc.nat(200),
    fc.nat(8),
    fc.oneof(atom, pick([..."{}%#$'\"\\()[]|.,:-=\n\0\ud800"]), recordedSource),
  )
  .map(([source, position, length, put]) => {
    const at = position % (source.length + 1);
    return source.slice(0, at) + put + source.slice(at + length);
  });

function check(source) {
  templateUses(template(source, { rows: true }));
  const text = attempt(() => value(source, given));
  attempt(() => value(source, { ...given, templates: { native: true } }));
  attempt(() => sql(source, given));
  attempt(() => command(source, given));
  if (text instanceof TemplateError) expect(text.offset).toBeLessThanOrEqual(source.length);
  return !(text instanceof TemplateError);
}

/** The rendered pieces that count as the author's never hold an outside value's text. */
function checkOrigins(source) {
  if (/safe|[\0]/.test(source)) return;
  const inComment = attempt(() => command(`# ${source}`, given));
  if (typeof inComment === "string" && !inComment.includes("\n"))
    expect(inComment, source).not.toContain(MARK);
}

test("no template crashes, hangs or loses a value's origin", { timeout: seconds * 1000 + 60_000 }, () => {
  const end = Date.now() + seconds * 1000;
  let [count, rendered, seed] = [0, 0, firstSeed];
  do {
    for (const source of fc.sample(fc.oneof(generated, mutated), { seed, numRuns: BATCH })) {
      try {
        rendered += Number(check(source));
        checkOrigins(source);
      } catch (cause) {
        throw new Error(`seed ${seed}, ${JSON.stringify(source)}: ${cause.stack}`);
      }
      count += 1;
    }
    seed += 1;
  } while (Date.now() < end);
  expect(rendered).toBeGreaterThan(count / 10);
  if (seconds > 0) console.log(`${count} templates, of which ${rendered} rendered`);
});

test("no filter or method loses the origin of its input or of an argument", () => {
  const inputs = ["row.text", "row.list", "row", "'a %s {}'", "['a', 'b']", "{'a': 1}", "logical_date"];
  const argumentLists = ["", "1", "'a'", "row.text", "9, row.text[1]", "'a', row.text", "none, row.text"];
  const calls = [...[...FILTERS.keys()].map((name) => `| ${name}`), ...methodNames.map((name) => `.${name}`)];
  let printed = 0;
  for (const input of inputs) {
    for (const call of calls) {
      for (const args of argumentLists) {
        const source = `{{ ${input} ${call}(${args}) }}`;
        if (!String(attempt(() => value(source, given))).includes(MARK)) continue;
        checkOrigins(source);
        printed += 1;
      }
    }
  }
  expect(printed).toBeGreaterThan(100);
});
