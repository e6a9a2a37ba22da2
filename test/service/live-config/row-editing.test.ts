import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { leavesOf } from "../../../src/model/arg.js";
import { sheetRow, workbookOf } from "../../compile/rows/support.js";
import { FLEET, fleetOver, symbols, tableOf, workshopOver } from "./support.js";

const COLUMNS = "    columns: { retries: { type: integer, default: 2 } }\n";
const over = (name, text, more = COLUMNS) => workshopOver({ "dag.yml": fleetOver(name, more), [name]: text });

/** A file, and what it is after adding C, after then changing B's retries, and after then removing A. */
const LAYOUTS = [
  [
    "t.csv",
    "symbol,retries\r\nA,1\r\nB,2\n",
    "symbol,retries\r\nA,1\r\nB,2\nC,3\n",
    "symbol,retries\r\nB,9\nC,3\n",
  ],
  ["t.csv", "symbol,retries\nA,1\nB,2\n", "symbol,retries\nA,1\nB,2\nC,3\n", "symbol,retries\nB,9\nC,3\n"],
  [
    "t.tsv",
    "retries\tSymbol\r\n1\tA\r\n2\tB",
    "retries\tSymbol\r\n1\tA\r\n2\tB\r\n3\tC",
    "retries\tSymbol\r\n9\tB\r\n3\tC",
  ],
  [
    "t.csv",
    'Our tickers\n\n"symbol";"retries";\n# first\n"A";1;\n"B";2;\n\n# the end\n',
    'Our tickers\n\n"symbol";"retries";\n# first\n"A";1;\n"B";2;\n"C";3;\n\n# the end\n',
    'Our tickers\n\n"symbol";"retries";\n# first\n"B";9;\n"C";3;\n\n# the end\n',
  ],
  [
    "t.csv",
    "sep=|\nsymbol | retries\nA | 1\nB | 2\nSource: the desk\n",
    "sep=|\nsymbol | retries\nA | 1\nB | 2\nC | 3\nSource: the desk\n",
    "sep=|\nsymbol | retries\nB | 9\nC | 3\nSource: the desk\n",
  ],
  [
    "t.json",
    '[\n\t{\n\t\t"symbol": "A"\n\t},\n\t// why\n\t{\n\t\t"retries": 2,\n\t\t"symbol": "B"\n\t} // last\n]\n',
    '[\n\t{\n\t\t"symbol": "A"\n\t},\n\t// why\n\t{\n\t\t"retries": 2,\n\t\t"symbol": "B"\n\t}, // last\n\t{\n\t\t"retries": 3,\n\t\t"symbol": "C"\n\t}\n]\n',
    '[\n\t// why\n\t{\n\t\t"retries": 9,\n\t\t"symbol": "B"\n\t}, // last\n\t{\n\t\t"retries": 3,\n\t\t"symbol": "C"\n\t}\n]\n',
  ],
  [
    "t.json",
    '{"all":[{"symbol":"A","retries":1},{"symbol":"B","retries":2}]}',
    '{"all":[{"symbol":"A","retries":1},{"symbol":"B","retries":2},{"symbol":"C","retries":3}]}',
    '{"all":[{"symbol":"B","retries":9},{"symbol":"C","retries":3}]}',
  ],
  [
    "t.jsonl",
    '{"symbol": "A"}\r\n# why\r\n{"symbol": "B"}\r\n',
    '{"symbol": "A"}\r\n# why\r\n{"symbol": "B"}\r\n{"symbol": "C", "retries": 3}\r\n',
    '# why\r\n{"symbol": "B", "retries": 9}\r\n{"symbol": "C", "retries": 3}\r\n',
  ],
  [
    "t.yml",
    "# ours\nall:\n- symbol: A\n  retries: 1\n# why\n- symbol: 'B' # note\n  retries:\n\n# the end\n",
    "# ours\nall:\n- symbol: A\n  retries: 1\n# why\n- symbol: 'B' # note\n  retries:\n- symbol: 'C'\n  retries: 3\n\n# the end\n",
    "# ours\nall:\n# why\n- symbol: 'B' # note\n  retries: 9\n- symbol: 'C'\n  retries: 3\n\n# the end\n",
  ],
  [
    "t.yml",
    "- A\n- B # why\n",
    "- A\n- B # why\n- { symbol: C, retries: 3 }\n",
    "- { symbol: B, retries: 9 } # why\n- { symbol: C, retries: 3 }\n",
  ],
  [
    "t.yml",
    "A:\nB:\n    retries: 2\n",
    "A:\nB:\n    retries: 2\nC:\n    retries: 3\n",
    "B:\n    retries: 9\nC:\n    retries: 3\n",
  ],
  ["t.yml", "A: 1\nB: 2", "A: 1\nB: 2\nC: 3", "B: 9\nC: 3"],
  [
    "t.yml",
    "[\n  {symbol: A},\n  {symbol: B, retries: 2}, # why\n]\n",
    "[\n  {symbol: A},\n  {symbol: B, retries: 2}, # why\n  {symbol: C, retries: 3},\n]\n",
    "[\n  {symbol: B, retries: 9}, # why\n  {symbol: C, retries: 3},\n]\n",
  ],
  [
    "t.yml",
    "- &base\n  symbol: Z\n  retries: 1\n- symbol: A\n- <<: *base\n  symbol: B\n",
    "- &base\n  symbol: Z\n  retries: 1\n- symbol: A\n- <<: *base\n  symbol: B\n- symbol: C\n  retries: 3\n",
    "- &base\n  symbol: Z\n  retries: 1\n- <<: *base\n  symbol: B\n  retries: 9\n- symbol: C\n  retries: 3\n",
  ],
];

describe("only the row's own text changes", () => {
  test.each(LAYOUTS)("%s %j", async (name, text, added, last) => {
    const shop = await over(name, text);
    expect(await shop.edit("add", undefined, { symbol: "C", retries: "3" })).toMatchObject({
      key: "C",
      added: ["t_C"],
    });
    expect(shop.read(name)).toBe(added);
    expect(await shop.edit("edit", "B", { symbol: "B", retries: 9 })).toMatchObject({
      changed: [{ dagId: "t_B" }],
    });
    expect(await shop.edit("remove", "A")).toMatchObject({ added: [], changed: [], removed: ["t_A"] });
    expect(shop.read(name)).toBe(last);
  });

  test.each([
    ["t.csv", "symbol\n---\nA\n", "symbol\n---\nE\n"],
    ["t.json", '[\n  { "symbol": "A" }\n]', '[{ "symbol": "E" }\n]'],
    ["t.jsonl", '{"symbol": "A"}\n', '{ "symbol": "E" }\n'],
    ["t.yml", "all:\n- A\n", "all:\n  [{ symbol: E }]\n"],
    ["t.yml", "A: 1\n", "{E: {}}\n"],
  ])("the last row of %s %j can go, and the next can change its key", async (name, text, last) => {
    const shop = await over(name, text);
    await shop.edit("remove", "A");
    expect([shop.ids(), shop.errors()]).toEqual([[], []]);
    await shop.edit("add", undefined, { symbol: "D" });
    expect(await shop.edit("edit", "D", { symbol: "E" })).toMatchObject({
      key: "E",
      added: ["t_E"],
      removed: ["t_D"],
    });
    expect(shop.read(name)).toBe(last);
  });

  test.each([
    ["[A, B]", "[B, C]"],
    ["\n      - A\n      # why\n      - B", "\n      # why\n      - B\n      - C"],
    ["\n      A: {}\n      B: {}", "\n      B: {}\n      C: {}"],
  ])("inline rows %j", async (rows, after) => {
    const shop = await workshopOver({ "dag.yml": fleetOver(rows) });
    await shop.edit("add", undefined, { symbol: "C" });
    await shop.edit("remove", "A");
    expect([shop.read("dag.yml"), shop.ids()]).toEqual([fleetOver(after), ["t_B", "t_C"]]);
  });

  test.each([
    ["UTF-8 with a mark", (text) => Buffer.from(`\uFEFF${text}`)],
    ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["UTF-16, big end first", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ])("%s", async (_, encode) => {
    const shop = await over("t.csv", encode("symbol,name\r\nA,Café\r\n"));
    await shop.edit("add", undefined, { symbol: "B", name: "東京 🗼" });
    expect(readFileSync(shop.path("t.csv"))).toEqual(encode("symbol,name\r\nA,Café\r\nB,東京 🗼\r\n"));
  });

  test("a link stays a link, the mode stays, and nothing is left behind", async () => {
    const shop = await workshopOver({ "dag.yml": fleetOver("t.csv"), "data/real.csv": "symbol\nA\n" });
    symlinkSync("data/real.csv", shop.path("t.csv"));
    chmodSync(shop.path("data/real.csv"), 0o660);
    await shop.settle();
    await shop.edit("add", undefined, { symbol: "B" });
    expect([
      lstatSync(shop.path("t.csv")).isSymbolicLink(),
      statSync(shop.path("t.csv")).mode & 0o777,
    ]).toEqual([true, 0o660]);
    expect([readdirSync(shop.path("data")), shop.ids()]).toEqual([["real.csv"], ["t_A", "t_B"]]);
  });

  test("a number takes its column's decimal mark, and an undeclared JSON column keeps its type", async () => {
    const csv = await over("t.csv", "symbol;weight\nA;0,5\n", "    columns: { weight: number }\n");
    await csv.edit("add", undefined, { symbol: "B", weight: 1.234 });
    expect(csv.live.get("t_B").dag.fleet.row.weight).toBe(1.234);
    const json = await over("t.json", '[{"symbol":"A","size":1,"on":true,"tags":["x"]}]', "");
    await json.edit("edit", "A", { size: "2", on: "false", tags: '["y"]' });
    expect(json.read("t.json")).toBe('[{"symbol":"A","size":2,"on":false,"tags":["y"]}]');
  });
});

describe("values stay data", () => {
  test("a formula is written as text, and reads back as it was given", async () => {
    const shop = await over("t.csv", "symbol,note\n", "");
    const notes = ["=1+1", "+1", "-x", "@a", "\tb", "\r=c", " =d", "'=e", "a;=f", "-1.5", "'g"];
    for (const [at, note] of notes.entries()) await shop.edit("add", undefined, { symbol: `S${at}`, note });
    expect(
      shop
        .read("t.csv")
        .split(/\nS\d+,/)
        .slice(1),
    ).toEqual(["'=1+1", "'+1", "'-x", "'@a", `"'\tb"`, `"'\r=c"`, "' =d", "''=e", '"a;=f"', "-1.5", "'g\n"]);
    expect(notes.map((_, at) => shop.live.get(`t_S${at}`).dag.fleet.row.note)).toEqual(notes);
  });

  const HOSTILE = [
    "${{ row.symbol }}",
    "{{ var.value.key }}",
    "{% for x in y %}",
    "$SECRET",
    "${SECRET}",
    "+first",
    "first.output",
    "__type__",
    "!!python/name:os.system",
    "!join [a, b]",
    "&anchor a",
    "*anchor",
    "<<",
    "a\n  tasks:\n    evil: { run: id }",
    '"}, {"symbol": "X',
    "a\nX,b",
    "# no",
    "a: b",
    "- a",
    "NO",
    "010",
    "~",
    "null",
    "a\u2028b\u0085",
    "$(id) `id`",
    "---",
  ];
  const sinks = (rows) => `${FLEET}:
  for_each: { rows: ${rows}, key: symbol }
  description: \${{ row.note }}
  tasks:
    first: { run: "true" }
    second: { call: ./tasks.ts#use, args: { note: "\${{ row.note }}" } }
`;
  const SOURCES = {
    "t.csv": "symbol,note\nA,x\n",
    "t.json": '[{"symbol":"A","note":"x"}]',
    "t.jsonl": '{"symbol":"A","note":"x"}\n',
    "t.yml": "- symbol: A\n  note: 'x'\n",
    "[{ symbol: A, note: x }]": undefined,
  };
  const overSource = (rows) =>
    workshopOver({ "dag.yml": sinks(rows), ...(SOURCES[rows] && { [rows]: SOURCES[rows] }) });
  const expectData = (shop, note) => {
    const { dag } = shop.live.get("t_A");
    expect([shop.ids(), dag.fleet.row.note]).toEqual([["t_A"], note]);
    expect(dag.tasks.map(({ id, upstream }) => [id, upstream])).toEqual([
      ["first", []],
      ["second", []],
    ]);
    // The only thing that is ever evaluated is the author's own text.
    const leaves = leavesOf(dag.tasks[1].args).map(({ source }) => source);
    expect(leaves.filter((source) => source !== "${{ row.note }}")).toEqual([]);
    expect(JSON.stringify(dag)).not.toContain("hunter2");
  };

  test.each(Object.keys(SOURCES))("in %s, whatever they look like", async (rows) => {
    const shop = await overSource(rows);
    for (const note of HOSTILE) {
      expect(await shop.edit("edit", "A", { note }), note).toMatchObject({ changed: [{ dagId: "t_A" }] });
      expectData(shop, note);
      expect(shop.live.get("t_A").dag.description).toBe(note);
    }
  });

  test.each(Object.keys(SOURCES))("in %s, any text reads back the same", async (rows) => {
    const shop = await overSource(rows);
    const note = fc.string({ unit: fc.constantFrom(..."a \t\n\"',;|#=-\\:{[é"), minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(
      note.filter((text) => text.trim() !== ""),
      async (note) => {
        expect((await shop.edit("edit", "A", { note })).refused).toBeUndefined();
        expectData(shop, note);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 15 });
  });

  test.each(["t.json", "t.yml", "[{ symbol: A, note: x }]"])("in %s, so do mappings", async (rows) => {
    const shop = await workshopOver({
      "dag.yml": sinks(rows).replace(/ +description.*\n/, ""),
      ...(SOURCES[rows] && { [rows]: SOURCES[rows] }),
    });
    const note = { __type__: "subprocess.Popen", __args__: ["id"], "<<": { __join__: ["$SECRET"] } };
    await shop.edit("edit", "A", { note });
    expectData(shop, note);
    await shop.edit("edit", "A", { note: { $: "template", source: "{{ 1 }}" } });
    expectData(shop, {
      $: "dict",
      v: [
        ["$", "template"],
        ["source", "{{ 1 }}"],
      ],
    });
  });

  test("a YAML table cannot be made into a file of DAGs", async () => {
    const task = { run: "id" };
    const nested = await workshopOver({
      "dag.yml": fleetOver("{ file: t.yml, under: all }"),
      "t.yml": "all:\n  A: { note: x }\n",
    });
    expect((await nested.edit("add", undefined, { symbol: "Tasks", note: task })).refused.message).toMatch(
      /cannot be a key/,
    );
    const keyed = await over(
      "t.yml",
      "A: { note: x }\n",
      "    columns: { tasks: { type: json, required: false } }\n",
    );
    expect((await keyed.edit("edit", "A", { tasks: { task } })).refused.message).toMatch(/file of DAGs/);
  });

  test.each(["file", "ENV", "call", "__join__"])("%s cannot be the key of an inline row", async (symbol) => {
    const shop = await workshopOver({ "dag.yml": fleetOver("{ A: {} }") });
    expect((await shop.edit("add", undefined, { symbol })).refused.message).toMatch(/cannot be a key/);
  });
});

describe("an edit is refused, and nothing is written", () => {
  const RULES =
    '    columns: { symbol: { pattern: "^[\\\\w .]+$" }, size: number, kind: { enum: [a, b], default: a } }\n';
  const TABLE = "symbol,size\nA,1.234\nB,2\n";
  const OTHERS = `
t_TAKEN: { tasks: { a: { run: "true" } } }
lanes:
  tasks:
    a:
      run: "true"
      for_each: { rows: t.csv, columns: { symbol: { pattern: "^[^Q]" } } }
`;

  test.each([
    [
      "add",
      undefined,
      { symbol: "c!", size: "x" },
      /does not match the pattern.*is not a number/,
      ["symbol", "size"],
    ],
    ["add", undefined, {}, /needs a value/, ["symbol", "size"]],
    ["add", undefined, { symbol: "A", size: 1 }, /already a row "A"/, ["symbol"]],
    ["edit", "A", { symbol: "B" }, /already a row "B"/, ["symbol"]],
    ["edit", "A", { sise: 1 }, /no column "sise". Did you mean "size"/, ["sise"]],
    ["edit", "A", { kind: "b" }, /header has no column "kind"/, ["kind"]],
    ["edit", "B", { size: "0,5" }, /change how the row on line 2 is read/, []],
    ["add", undefined, { symbol: "C D", size: 1 }, /DAG/, []],
    ["add", undefined, { symbol: "TAKEN", size: 1 }, /defined twice/, []],
    ["add", undefined, { symbol: "Q", size: 1 }, /does not match the pattern \^\[\^Q\]/, []],
    ["remove", "Z", {}, /no row "Z"/, []],
  ])("%s %s %j", async (action, key, values, message, columns) => {
    const shop = await workshopOver({ "dag.yml": fleetOver("t.csv", RULES) + OTHERS, "t.csv": TABLE });
    const { refused } = await shop.edit(action, key, values);
    expect(refused.message).toMatch(message);
    expect([refused.cells.map(({ column }) => column), shop.read("t.csv")]).toEqual([columns, TABLE]);
  });

  test("but another row's fault stops nothing, and a broken row can be mended or removed", async () => {
    const shop = await over("t.csv", 'symbol,retries\nA,x\nB,"1\nC,y\n');
    expect((await shop.table()).rows.map(({ error }) => error)).toEqual(
      [/whole number/, /never closed/, /whole number/].map((text) => expect.stringMatching(text)),
    );
    await shop.edit("add", undefined, { symbol: "D" });
    await shop.edit("edit", "A", { retries: 1 });
    await shop.edit("remove", "B");
    expect([shop.read("t.csv"), shop.ids()]).toEqual(["symbol,retries\nA,1\nC,y\nD,\n", ["t_A", "t_D"]]);
  });

  test("when the file changes between the check and the write", async () => {
    const shop = await over("t.csv", "symbol\nA\n");
    const { revision } = await shop.table();
    await shop.desk.propose({ fleet: FLEET, action: "add", revision, values: [["symbol", "B"]] });
    shop.write({ "t.csv": "symbol\nA\nC\n" });
    expect([(await shop.desk.save()).refused.kind, shop.read("t.csv")]).toEqual([
      "conflict",
      "symbol\nA\nC\n",
    ]);
  });

  test("while a change of the fleet is held", async () => {
    const shop = await over("t.csv", tableOf(symbols(12)));
    shop.write({ "t.csv": tableOf(symbols(2)) });
    await shop.settle();
    expect((await shop.edit("add", undefined, { symbol: "X" })).refused.message).toMatch(/is held/);
  });

  test.each([
    [
      "a workbook",
      {
        "dag.yml": fleetOver("t.xlsx"),
        "t.xlsx": workbookOf(`<sheetData>${sheetRow("symbol")}${sheetRow("A")}</sheetData>`),
      },
      /workbook/,
    ],
    ["a variable", { "dag.yml": fleetOver("{ env: SECRET }") }, /environment variable/],
    [
      "a code page",
      { "dag.yml": fleetOver("t.csv"), "t.csv": Buffer.from("symbol\nA\né\n", "latin1") },
      /not UTF-8/,
    ],
    ["anchored inline rows", { "dag.yml": `x-all: &all [A]\n${fleetOver("*all")}` }, /anchor/],
    ["an anchor in inline rows", { "dag.yml": fleetOver("[&first A]") }, /anchor/],
    ["merged rows", { "dag.yml": fleetOver("{ <<: { B: {} }, A: {} }") }, /merged/],
  ])("for %s, which the description says too", async (_, files, reason) => {
    const shop = await workshopOver(files);
    expect((await shop.table()).reason).toMatch(reason);
    expect((await shop.edit("add", undefined, { symbol: "X" })).refused).toMatchObject({
      kind: "conflict",
      message: expect.stringMatching(reason),
    });
  });

  test("for a file that is read-only", async () => {
    const shop = await over("t.csv", "symbol\nA\n");
    chmodSync(shop.path("t.csv"), 0o444);
    expect((await shop.edit("remove", "A")).refused.message).toMatch(/may not write/);
  });
});
