import { appendFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileProject } from "../../../src/compile/index.js";
import { FLEET, fleetOver, SETTLE_MS, symbols, tableOf, workshopOver } from "./support.js";

const QUICK = 250;
const dag = (id, ...tasks) =>
  `${id}:\n  tasks:\n${(tasks.length ? tasks : ["a"]).map((task) => `    ${task}:\n      run: echo ${task}\n`).join("")}`;
const fleetWith = (table, more) => workshopOver({ "dag.yml": fleetOver("t.csv", more), "t.csv": table });
const versions = (shop) => Object.fromEntries([...shop.live].map(([id, { version }]) => [id, version]));
const faults = (shop) => shop.errors().map(({ file, line, kept }) => [`${file}:${line}`, kept]);

describe("settling", () => {
  test("a new row is live at once, and the other rows are not built again", async () => {
    const shop = await fleetWith(tableOf(["A", "B"]));
    const built = async () => {
      shop.live.clear();
      shop.desk.workshop.deployed.byId.clear();
      await shop.pass(QUICK);
      return shop.live.get("t_A").dag;
    };
    const before = await built();
    appendFileSync(shop.path("t.csv"), "C\n");
    expect(await built()).toBe(before);
    expect(shop.ids()).toEqual(["t_A", "t_B", "t_C"]);
  });

  const TABLE = "symbol,place\nA,prices_a\nB,prices_b\nC,prices_c\n";
  const LANES = 'all:\n  tasks:\n    a:\n      for_each: { rows: t.csv }\n      run: "true"\n';
  test.each([
    ["a fleet's table", { "dag.yml": fleetOver("t.csv"), "t.csv": TABLE }, "t.csv"],
    ["a table of lanes", { "dag.yml": LANES, "t.csv": TABLE }, "t.csv"],
    ["a file of DAGs", { "dag.yml": dag("one", "a", "b") + dag("two") }, "dag.yml"],
    [
      "the defaults",
      { "dag.yml": dag("one"), "defaults.yml": "tags: [a]\ndescription: ours\n" },
      "defaults.yml",
    ],
  ])("a writer that pauses at any byte of %s changes nothing", async (_, files, file) => {
    const shop = await workshopOver(files);
    const before = versions(shop);
    for (let length = 0; length < files[file].length; length++) {
      shop.write({ [file]: files[file].slice(0, length) });
      await shop.pass(SETTLE_MS - 1);
      expect(versions(shop), `at ${length}`).toEqual(before);
    }
  });

  test("a removal waits, and a file that stops in the middle of a line waits longer", async () => {
    const shop = await fleetWith(TABLE);
    shop.write({ "t.csv": TABLE.replace("A,prices_a\n", "") });
    await shop.pass(SETTLE_MS);
    expect(shop.ids()).toEqual(["t_B", "t_C"]);
    shop.write({ "t.csv": "symbol,place\nB,pri" });
    await shop.pass(5 * SETTLE_MS - 1);
    expect(shop.ids()).toEqual(["t_B", "t_C"]);
    await shop.pass(1);
    expect(shop.ids()).toEqual(["t_B"]);
  });

  test("half of an added row, or of a longer file, is not taken", async () => {
    const shop = await fleetWith(tableOf(["M", "N"]));
    appendFileSync(shop.path("t.csv"), "GOO");
    await shop.pass(SETTLE_MS - 1);
    shop.write({ "t.csv": tableOf(["A", "B", "C", "M"]) });
    await shop.pass(SETTLE_MS - 1);
    expect(shop.ids()).toEqual(["t_M", "t_N"]);
  });

  test("files that change together go live together, and a later edit does not wait for them", async () => {
    const shop = await workshopOver({
      "a.yml": dag("stays") + dag("moves"),
      "b.yml": dag("other"),
      "c.yml": dag("late"),
    });
    shop.write({ "a.yml": dag("stays"), "b.yml": dag("other") + dag("moves") });
    await shop.pass(1000);
    shop.write({ "c.yml": dag("late") + dag("new") });
    await shop.pass(QUICK);
    expect([shop.live.get("moves").file, shop.live.has("new"), shop.errors()]).toEqual(["a.yml", true, []]);
    await shop.pass(SETTLE_MS);
    expect([shop.live.get("moves").file, shop.errors()]).toEqual(["b.yml", []]);
  });

  test("a file that never comes to rest holds the others only for a while", async () => {
    const shop = await workshopOver({ "a.yml": dag("one"), "b.yml": dag("two") });
    shop.write({ "b.yml": dag("two") + dag("three") });
    for (let turn = 0; turn < 45; turn++) {
      appendFileSync(shop.path("a.yml"), "# more\n");
      await shop.pass(100);
    }
    expect(shop.ids()).toEqual(["one", "three", "two"]);
  });

  test("after any edits, what is live is what a fresh compile gives", async () => {
    const template = (more) =>
      `${FLEET}:\n  for_each: { rows: t.csv, key: symbol }\n  tasks:\n    a:\n      run: echo \${{ row.note }}\n${more}`;
    const table = fc.uniqueArray(fc.tuple(fc.constantFrom("A", "B", "C"), fc.constantFrom("x", "y")), {
      selector: ([key]) => key,
    });
    const edit = fc.oneof(
      {
        weight: 4,
        arbitrary: table.map((rows) => ({
          "t.csv": `symbol,note\n${rows.map((row) => `${row}\n`).join("")}`,
        })),
      },
      fc
        .constantFrom(
          "",
          "      for_each: { rows: t.csv, as: lane }\n",
          "  doc_md_file_path: ${{ row.note }}.md\n",
        )
        .map((more) => ({ "dag.yml": template(more) })),
      fc.nat(2).map((number) => ({ "defaults.yml": `tags: [t${number}]\n` })),
      fc.nat(2).map((number) => ({ "x.md": `doc ${number}\n` })),
    );
    const shop = await workshopOver({
      "dag.yml": template(""),
      "t.csv": "symbol,note\n",
      "x.md": "x\n",
      "y.md": "y\n",
    });
    for (const files of fc.sample(edit, { seed: 3, numRuns: 80 })) {
      shop.write(files);
      await shop.settle();
      const { dags } = await compileProject({ dags: shop.folder, env: {} });
      expect(versions(shop)).toEqual(Object.fromEntries(dags.map(({ dag, version }) => [dag.id, version])));
    }
  });
});

describe("what is broken keeps its last good version, also after a restart", () => {
  const RETRIES = "    columns: { retries: integer }\n";
  const FILES = {
    "dag.yml": fleetOver("t.csv", RETRIES),
    "t.csv": "symbol,retries\nA,1\nB,1\n",
    "lone.yml": dag("one") + dag("two"),
  };
  const fleet = ["t_A", "t_B"];
  test.each([
    ["a file", { "lone.yml": "one:\n  tags: [a\n" }, [["lone.yml:2", ["one", "two"]]]],
    ["a DAG", { "lone.yml": `${dag("one")}two:\n  shedule: x\n` }, [["lone.yml:6", ["two"]]]],
    ["a row", { "t.csv": "symbol,retries\nA,1\nB,many\n" }, [["t.csv:3", ["t_B"]]]],
    ["an empty table", { "t.csv": "" }, [["t.csv:1", fleet]]],
    [
      "the template's id",
      { "dag.yml": FILES["dag.yml"].replace("symbol }}:", "symbl }}:") },
      [["dag.yml:1", fleet]],
    ],
    ["the defaults", { "defaults.yml": "- a\n" }, [["defaults.yml:1", [...fleet, "one", "two"]]]],
    [
      "a DAG that moved to a broken file",
      { "lone.yml": dag("one"), "new.yml": "two:\n  tags: [a\n" },
      [["new.yml:2", ["two"]]],
    ],
    ["an id that is defined twice", { "new.yml": dag("two", "b") }, [["new.yml:1", ["two"]]]],
    ["a key that is used twice", { "t.csv": "symbol,retries\nB,9\nA,1\nB,1\n" }, [["t.csv:4", ["t_B"]]]],
    ["a row whose id a DAG claims", { "new.yml": dag("t_B") }, [["t.csv:3", ["t_B"]]]],
  ])("%s", async (_, edit, expected) => {
    const shop = await workshopOver(FILES);
    const before = versions(shop);
    shop.write(edit);
    await shop.settle();
    expect([versions(shop), faults(shop)]).toEqual([before, expected]);
    await shop.restart();
    expect([versions(shop), faults(shop)]).toEqual([before, expected]);
  });

  test("and the rest goes on", async () => {
    const shop = await workshopOver({ ...FILES, "lone.yml": dag("t_X") });
    shop.write({ "t.csv": "symbol,retries\nB,many\nC,1\nX,1\n", "lone.yml": dag("t_X", "a", "b") });
    await shop.settle();
    expect([shop.ids(), shop.live.get("t_X").dag.tasks.length]).toEqual([["t_B", "t_C", "t_X"], 2]);
    expect(shop.errors()[0].excerpt).toEqual({
      firstLine: 1,
      lines: ["symbol,retries", "B,many", "C,1", "X,1"],
    });
  });

  test("a folder that cannot be read retires nothing", async () => {
    const shop = await workshopOver({
      ".airflowignore": "disk\n",
      "disk/a.yml": dag("one"),
      "b.yml": dag("two"),
    });
    symlinkSync("disk", shop.path("linked"));
    await shop.settle();
    renameSync(shop.path("disk"), shop.path(".git"));
    await shop.settle();
    expect(shop.verdict.report.diagnostics).toMatchObject([{ file: "linked", kept: ["one"] }]);
    rmSync(shop.folder, { recursive: true });
    await shop.restart();
    expect([shop.ids(), faults(shop)]).toEqual([
      ["one", "two"],
      [[".:1", expect.arrayContaining(["one", "two"])]],
    ]);

    // While it fills again, what is still missing gets its time to come.
    shop.write({ "b.yml": dag("two") });
    await shop.pass(SETTLE_MS - 1);
    expect(shop.ids()).toEqual(["one", "two"]);
    await shop.settle();
    expect(shop.ids()).toEqual(["two"]);
  });
});

describe("a change that would retire most of a fleet", () => {
  test.each([
    [10, 5, 5],
    [10, 4, 10],
    [9, 0, 0],
  ])("of %i rows, with %i left, leaves %i", async (size, left, live) => {
    const shop = await fleetWith(tableOf(symbols(size)));
    shop.write({ "t.csv": tableOf(symbols(left)) });
    await shop.settle();
    expect([shop.live.size, shop.verdict.held.length]).toEqual([live, live === left ? 0 : 1]);
  });

  test("is held whole, until that exact change is confirmed or it is undone", async () => {
    const shop = await fleetWith(tableOf(symbols(10)));
    const before = versions(shop);
    shop.write({ "t.csv": tableOf(["S0", "NEW"]) });
    await shop.settle();
    const [first] = shop.verdict.held;
    expect(first).toMatchObject({
      fleet: FLEET,
      file: "dag.yml",
      dags: 10,
      adds: ["t_NEW"],
      retires: { length: 9 },
    });
    shop.write({ "t.csv": tableOf(["S0", "OTHER"]) });
    await shop.settle();
    await shop.settle([first.id]);
    expect(versions(shop)).toEqual(before);
    shop.write({ "t.csv": tableOf(symbols(10)) });
    await shop.settle();
    expect([shop.verdict.held, versions(shop)]).toEqual([[], before]);
    shop.write({ "t.csv": tableOf(["S0", "NEW"]) });
    await shop.restart();
    await shop.settle([first.id]);
    expect(shop.ids()).toEqual(["t_NEW", "t_S0"]);
  });

  test("may be a deleted file, or a template with other ids", async () => {
    const shop = await fleetWith(tableOf(symbols(10)));
    shop.write({ "dag.yml": fleetOver("t.csv").replace("t_", "u_") + dag("lone") });
    await shop.settle();
    expect([shop.live.size, shop.verdict.held[0].adds.length]).toEqual([11, 10]);
    rmSync(shop.path("dag.yml"));
    await shop.settle();
    expect([shop.live.size, shop.verdict.held[0].adds]).toEqual([10, []]);
    await shop.settle([shop.verdict.held[0].id]);
    expect(shop.ids()).toEqual([]);
  });
});
