import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Compiler, projectOf } from "../../src/compile/index.js";
import { DAG_KEYS } from "../../src/compile/keys/dag.js";
import { GROUP_KEYS } from "../../src/compile/keys/group.js";
import { TASK_KEYS } from "../../src/compile/keys/task.js";
import { scratchFolder } from "../support/scratch-folder.js";

// FUZZ_SECONDS=180 runs for that long instead of a fixed number of cases, and FUZZ_SEED makes another search.
const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);

const RUNS = join(import.meta.dirname, "../conformance/corpus/runs");
const RICH = readFileSync(join(import.meta.dirname, "fuzz-seed.yml"), "utf8");
const RECORDED = readdirSync(RUNS).map((name) => readFileSync(join(RUNS, name, "dag.yml"), "utf8"));
const KEYS = [
  ...Object.keys({ ...DAG_KEYS, ...TASK_KEYS, ...GROUP_KEYS }),
  "__type__",
  "__args__",
  "__join__",
  "__or__",
  "<<",
  "__proto__",
  "constructor",
  "$",
  "1",
];
const VALUES = [
  ...RICH.split("\n").flatMap((line) => /: (.+)/.exec(line)?.[1] ?? []),
  ...[
    "",
    "[]",
    "{}",
    "[[]]",
    "[null]",
    "{a: null}",
    "-1",
    "0",
    "1e999",
    ".nan",
    "99999999999999999999",
    "NO",
    "12:30",
    "''",
    "' '",
  ],
  ...[
    "9999-12-31 23:59:59-23:59",
    "0001-01-01",
    "9999999 days",
    "+",
    "+put",
    "$",
    "${{",
    "${{ }}",
    "'{{'",
    "toString",
    "__proto__",
  ],
  ...[
    "!!python/name:a.b",
    "!!set {a}",
    "!x y",
    "!join x",
    "{__type__: ''}",
    "{__type__: datetime.date}",
    "{__join__: [[]]}",
    "/dev/zero",
    '"\\0"',
  ],
];
const MARKS = [..."[]{}:,-#&*!|>'\"%@$+\\\t\n\r ", "\0", "\uFEFF", "\uD800", "${{", "}}", "---\n"];

const edit = fc.record({
  kind: fc.constantFrom(
    "value",
    "value",
    "value",
    "key",
    "add",
    "add",
    "drop",
    "copy",
    "indent",
    "mark",
    "cut",
  ),
  at: fc.noBias(fc.nat()),
  pick: fc.noBias(fc.nat()),
  other: fc.noBias(fc.nat()),
});

function applyEdit(lines, { kind, at, pick, other }) {
  const index = at % Math.max(lines.length, 1);
  const line = lines[index] ?? "";
  const [key, value, column] = [
    KEYS[pick % KEYS.length],
    VALUES[other % VALUES.length],
    pick % (line.length + 1),
  ];
  // Any one of the line's pairs, those inside braces too.
  const replaceOne = (pattern, text) => {
    const matches = [...line.matchAll(pattern)];
    const match = matches[(at % 97) % matches.length];
    return match ? line.slice(0, match.index) + text + line.slice(match.index + match[0].length) : line;
  };
  const replacement = {
    value: () => [replaceOne(/(?<=: )(?:[^,{}[\]]+|$)|(?<=^[^:]*: )[[{].*/g, value)],
    key: () => [replaceOne(/\w+(?=:)/g, key)],
    add: () => [`${/^ */.exec(line)[0]}${key}: ${value}`, line],
    drop: () => [],
    copy: () => [line, lines[pick % lines.length]],
    indent: () => [pick % 2 ? `  ${line}` : line.slice(2)],
    mark: () => [line.slice(0, column) + MARKS[other % MARKS.length] + line.slice(column)],
    cut: () => [line.slice(0, column)],
  }[kind]();
  return lines.toSpliced(index, 1, ...replacement);
}

function checkGraph({ tasks, laneGroups }) {
  const nodes = new Map([...tasks, ...laneGroups].map((node) => [node.id, node]));
  expect(nodes.size).toBe(tasks.length + laneGroups.length);
  for (const { upstream, inLanes } of nodes.values()) {
    expect(upstream.filter((id) => !nodes.has(id) || nodes.get(id).inLanes !== inLanes)).toEqual([]);
  }
}

test("a mutated config gives sound DAGs or diagnostics, and never a crash", {
  timeout: (SECONDS + 60) * 1000,
}, () => {
  const folder = scratchFolder();
  const file = join(folder, "dags.yml");
  const project = projectOf({ env: { HOME: "/home/x" }, home: folder }, folder);
  const compile = (text) => {
    writeFileSync(file, text);
    return new Compiler(project).compileFile(file);
  };
  expect(compile(RICH).dags).toHaveLength(4);

  const seed = fc.oneof(
    { arbitrary: fc.constant(RICH), weight: 3 },
    { arbitrary: fc.constantFrom(...RECORDED), weight: 1 },
  );
  const texts = fc
    .tuple(seed, fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([text, edits]) => edits.reduce(applyEdit, text.split("\n")).join("\n"));
  const property = fc.property(texts, (text) => {
    const { dags, diagnostics, failures } = compile(text);
    expect(diagnostics.filter(({ message }) => /compiler failed|\bNaN\b|\[object /.test(message))).toEqual(
      [],
    );
    expect(diagnostics.filter(({ line, column }) => !(line >= 1 && column >= 1))).toEqual([]);
    if (failures.length > 0) expect(diagnostics).not.toEqual([]);
    for (const compiled of dags) {
      expect(JSON.parse(JSON.stringify(compiled.dag))).toEqual(compiled.dag);
      expect(compiled.version).toMatch(/^[\da-f]{20}$/);
      expect(compiled.callables().filter(({ position }) => position.file !== file)).toEqual([]);
      expect(compiled.resolvedConfig()).not.toEqual([]);
      checkGraph(compiled.dag);
    }
  });
  fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    ...(SECONDS ? { numRuns: 1e9, interruptAfterTimeLimit: SECONDS * 1000 } : { numRuns: 600 }),
  });
});
