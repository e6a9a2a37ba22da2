import fc from "fast-check";
import { expect, test } from "vitest";
import { ALARM, runInBash } from "./bash.js";
import { attempt, command } from "./scope.js";

const seed = Number(process.env.FUZZ_SEED ?? 20260315);
const scale = Number(process.env.FUZZ_SCALE ?? 1);

/** Where the value goes, in the scripts below. */
const V = "§";

const hostile = fc.string({
  unit: fc.constantFrom(
    ...[
      "'",
      '"',
      "\\",
      "`",
      "$",
      " ",
      "\n",
      "\t",
      "\r",
      ";",
      "&",
      "|",
      "(",
      ")",
      "{",
      "}",
      "[",
      "]",
      "*",
      "?",
    ],
    ...["#", "!", "<", "=", ",", "-", "a", "1", "é", "😀", "\x01", "\x7f", "\\\n", "$SET", "$'", "%s", "EOF"],
    ...[
      "$(pwn)",
      "`pwn`",
      ";pwn;",
      "\npwn\n",
      "';pwn;'",
      '";pwn;"',
      "a[$(pwn)]",
      "${SET}",
      "\nEOF\npwn\n",
      "))",
    ],
  ),
  maxLength: 6,
});

function render(script, text) {
  const source = `{% raw %}${script.replaceAll(V, "{% endraw %}{{ row }}{% raw %}")}{% endraw %}`;
  return attempt(() => command(source, { rows: { row: text } }));
}

const inBackticks = (script) => `\`${script.replace(/[\\`]/g, "\\$&")}\``;

/** Statements that could throw a scanner off for the rest of a script. */
const NOISE = [
  "# it's a \"comment",
  ": <<EOF\nit's \"open $SET\nEOF",
  ": <<-'EOF'\n\t$( ' `\n\tEOF",
  ": \\' \\\" a#'b' $# ${#SET} $$",
  ": $'it\\'s' \"it's\" '\"' $\"a'\"",
  ": $(( (1 + 2) << 1 )) $[1<2]; ((a = 1 << 2))",
  ": \"$(case a in a) : ')';; (b|c) :;; esac)\"",
  ': "${SET:-"it\'s"}" ${SET#\'}\'} "${SET//\'a\'/b}"',
  "[[ a =~ ^(a|'b)')$ && a < b ]]",
  "list=(a # it's\n 'b c')",
  ': `: \\`: "\'"\\``',
  ': <(: "\'") 2>&1 \\\n  a',
];

const { script } = fc.letrec((tie) => {
  const inner = tie("script");
  const small = (...options) => fc.oneof({ maxDepth: 2, depthIdentifier: "shell" }, ...options);
  const parts = (part) => fc.array(part, { minLength: 1, maxLength: 3 }).map((all) => all.join(""));
  const quotedPart = small(
    fc.constantFrom(V, V, "a b", "'", '\\"', "\\\\", "\\$", `$SET${V}`, '${SET:+"a\'"}', "#"),
    inner.map((text) => `$( ${text}\n)`),
  );
  const part = small(
    fc.constantFrom(
      V,
      V,
      "a",
      "=",
      "\\ ",
      `'${V}'`,
      `'"${V}\\'`,
      `$'\\t${V}\\''`,
      `$SET${V}`,
      `\${UNSET:-${V}}`,
    ),
    parts(quotedPart).map((text) => `"${text}"`),
  );
  const word = parts(part);
  const statement = small(
    fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => `p ${words.join(" ")}`),
    word.map((text) => `x=${text}; p "$x"`),
    word.map((text) => `list=(a ${text}); p "\${list[@]}"`),
    word.map((text) => `for x in ${text} b; do p "$x"; done`),
    word.map((text) => `f() { local x=${text}; p "$x" "$1"; }; f ${text}`),
    word.map((text) => `case ${text} in ${text}) p same;; *) p other;; esac`),
    word.map((text) => `if [[ ${text} == ${text} ]]; then p same; fi`),
    word.map((text) => `IFS= read -r -d '' x <<< ${text}; p "$x"`),
    word.map((text) => `p a # ${V} it's\np ${text}`),
    inner.map((text) => `y=${inBackticks(`${text}\n`)}; p "$y"`),
    inner.map((text) => `( ${text}\n)`),
    inner.map((text) => `true && { ${text}\n}`),
  );
  const line = fc.tuple(fc.option(fc.constantFrom(...NOISE), { nil: ":" }), statement);
  return { script: line.map((lines) => lines.join("\n")) };
});

test("wherever a value can be quoted, bash sees exactly its text", () => {
  const samples = fc.sample(fc.tuple(script, hostile), { seed, numRuns: 400 * scale });
  const rendered = samples.map(([text, value]) => render(text, value));
  for (const [index, [text]] of samples.entries()) expect(rendered[index], text).toBeTypeOf("string");
  // A word that needs no quotes shows what the script does with a value.
  const models = runInBash(samples.map(([text]) => text.replaceAll(V, "%VALUE%")));
  const printed = runInBash(rendered);
  for (const [index, [, value]] of samples.entries()) {
    expect(models[index], rendered[index]).toMatch(/^</);
    expect(printed[index], rendered[index]).toBe(models[index].replaceAll("%VALUE%", () => value));
  }
});

const FRAGMENTS = [
  ...[
    V,
    V,
    V,
    V,
    ` ${V} `,
    `"${V}"`,
    `'${V}'`,
    " ",
    " ",
    "\n",
    "; ",
    "p ",
    "p ",
    "x",
    "1",
    "=",
    "x=",
    "$x",
    '"$x"',
  ],
  ...[
    "'",
    '"',
    "\\",
    "`",
    "\\`",
    "$",
    "$'",
    "$(",
    "(",
    ")",
    "$((",
    "((",
    "))",
    "$[",
    "[",
    "]",
    "${",
    "${x:-",
    "${x:",
    "${x[",
    "}",
  ],
  ...[
    "{ ",
    " #",
    "#",
    " | ",
    " && ",
    " <<EOF\n",
    " <<'EOF'\n",
    "\nEOF\n",
    " <<< ",
    " <(",
    "\\\n",
    "@(",
    "x=(",
    "x[",
  ],
  ...[
    "eval ",
    "bash -c ",
    "sh ",
    "echo ",
    "printf ",
    "let ",
    "[[ ",
    " ]]",
    " -eq ",
    " -v ",
    "test ",
    "declare ",
    "-a ",
    "-i ",
  ],
  ...[
    "read ",
    "unset ",
    "trap ",
    " EXIT",
    "command ",
    "case x in ",
    "x) ",
    ";; ",
    "esac",
    "if ",
    "; then ",
    "; fi",
    "for x in ",
    "; do ",
    "; done",
  ],
];

test("in any jumble of shell syntax, a value is refused or stays text", () => {
  const jumble = fc
    .array(fc.constantFrom(...FRAGMENTS), { minLength: 2, maxLength: 9 })
    .map((parts) => parts.join(""));
  const attack = fc.tuple(
    hostile,
    fc.constantFrom("$(pwn)", "`pwn`", ";pwn;", "\npwn\n", "a[$(pwn)]"),
    hostile,
  );
  const accepted = fc
    .sample(fc.tuple(fc.constantFrom("", "p ", "p "), jumble, attack), { seed, numRuns: 2500 * scale })
    .filter(([, text]) => text.includes(V))
    .map(([start, text, value]) => render(start + text, value.join("")))
    .filter((rendered) => typeof rendered === "string");
  expect(accepted.length).toBeGreaterThan(100);
  const printed = runInBash(accepted);
  const escaped = accepted.filter((_, index) => printed[index].includes(ALARM));
  expect(escaped.length, JSON.stringify(escaped.slice(0, 10), null, 1)).toBe(0);
});
