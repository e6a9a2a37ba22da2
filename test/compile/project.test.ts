import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Compiler, combine, isBroken, projectOf } from "../../src/compile/index.js";
import { loadYamlDags } from "../../src/index.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { compile, compileOne, matching, upstreamOf, withTasks } from "./support.js";

const dagText = (id) => `${id}: {tasks: {t: {run: x}}}\n`;

describe("defaults", () => {
  test("the nearest wins, and each layer merges as dag-factory's does", async () => {
    const { dag } = await compileOne({
      "defaults.yml":
        "tags: [root]\nparams: {root: 1}\ndefault_args: {owner: root, queue: root, retry_delay_sec: 1}",
      "a/defaults.yaml": "tags: [a]\ndefault_args: {owner: a}",
      "a/b/dags.yml": `
default:
  schedule_interval: "@hourly"
  params: {nested: {x: 1, y: 1}}
  dagrun_timeout: {__type__: datetime.timedelta, seconds: 30}
  default_args: {retry_delay: 2}
d:
  schedule: "@daily"
  params: {nested: {y: 2}}
  dagrun_timeout: {__type__: datetime.timedelta, minutes: 1}
  tasks: {t: {run: x}}`,
    });
    expect(dag).toMatchObject({
      tags: ["root", "a"],
      params: [{ name: "nested", default: { x: 1, y: 2 } }],
      schedule: { expressions: ["@daily"], dataIntervals: false },
      runTimeoutSeconds: 60,
      tasks: [{ owner: "a", queue: "root", retryDelaySeconds: 2 }],
    });
  });

  test("a list of tasks patches the inherited one only when an entry names no operator", async () => {
    const { byId } = await compile(`
default:
  tasks: [{task_id: a, run: x}, {task_id: b, run: x, dependencies: [a]}]
patched:
  tasks: [{task_id: b, retries: 2}, {task_id: c, run: x}]
replaced:
  tasks: [{task_id: b, run: y}]`);
    expect(upstreamOf(byId.patched)).toEqual({ a: [], b: ["a"], c: [] });
    expect(byId.patched.tasks[1].retries).toBe(2);
    expect(upstreamOf(byId.replaced)).toEqual({ b: [] });
  });

  test("a broken defaults file is reported once, and stops only the files below it", async () => {
    const { ids, errors, failures } = await compile({
      "top.yml": dagText("top"),
      "sub/defaults.yml": "tags: [unclosed",
      "sub/a.yml": dagText("a"),
      "sub/b.yml": dagText("b"),
    });
    expect([ids, errors, failures.length]).toEqual([["top"], matching(/^sub\/defaults\.yml:1/), 2]);
  });

  test("a fault in the default block is reported once", async () => {
    const { errors } = await compile(`default: {catchup: maybe}\n${dagText("a")}${dagText("b")}`);
    expect(errors).toEqual(matching(/^dags\.yml:1/));
  });
});

describe("files", () => {
  test("a duplicate key costs only its own DAG", async () => {
    const { ids, errors } = await compile(
      `a: {tasks: {t: {run: x, run: y}}}\n${dagText("b")}${dagText("c")}${dagText("c")}`,
    );
    expect([ids, errors]).toEqual([["b"], matching(/:1 "run" is written twice/, /:4 "c" .* lines 3 and 4/)]);
  });

  test("an alias bomb is refused without being expanded, and the file beside it loads", async () => {
    const levels = Array.from({ length: 30 }, (_, i) => `l${i + 1}: &l${i + 1} [${Array(9).fill(`*l${i}`)}]`);
    const { ids, errors } = await compile({
      "bomb.yml": ["l0: &l0 lol", ...levels].join("\n"),
      "good.yml": dagText("good"),
    });
    expect([ids, errors]).toEqual([["good"], matching(/^bomb\.yml:\d+ .*limits\.config_nodes/)]);
  });

  test("a file past the size limit is refused", async () => {
    const { errors } = await compile(dagText("a"), { limits: { config_file_bytes: 10 } });
    expect(errors).toEqual(matching(/limits\.config_file_bytes/));
  });

  test("however a file is saved, it gives the same version", async () => {
    const text = withTasks('t:\n  run: |\n    echo é\n    echo "{{ ds }}"');
    const saved = [
      text,
      `\uFEFF${text}`,
      text.replaceAll("\n", "\r\n"),
      Buffer.from(`\uFEFF${text}`, "utf16le"),
      `---\n${text}...\n`,
    ];
    const versions = await Promise.all(
      saved.map(async (file) => (await compileOne({ "d.yml": file })).dags[0].version),
    );
    expect(new Set(versions).size).toBe(1);
  });

  test("files of rows, and keys that hold anchors, are no DAGs", async () => {
    const { ids, diagnostics } = await compile({
      "dags.yml":
        "x-task: &task {run: x}\nd_${{ row.key }}:\n  for_each: {rows: rows.yml}\n  tasks: {t: *task}",
      "rows.yml": "a: {description: A}\nb: {description: B}",
    });
    expect([ids, diagnostics]).toEqual([["d_a", "d_b"], []]);
  });

  test.each([
    ["- a\n- b", /mapping by DAG id/],
    ["tasks: {t: {run: x}}", /where a DAG's id should/],
    [`defaults: {catchup: true}\n${dagText("a")}`, /Did you mean "default"/],
    ["a:", /must be a mapping/],
    ["", /is empty/],
  ])("%j is an error", async (text, cause) => {
    expect(await compile(text)).toMatchObject({ ids: [], errors: matching(cause) });
  });

  test("taking a file of DAGs for a table does not retire its DAGs", async () => {
    const { ids } = await compile({
      "a.yml": dagText("a"),
      "b.yml": withTasks("t: {run: x, for_each: {rows: a.yml}}"),
    });
    expect(ids).toEqual(["a", "d"]);
  });

  test("DAGs with the same tasks each get their own warnings and positions", async () => {
    const quiet = await compile(dagText("a") + dagText("b"));
    expect(quiet.byId.b.tasks).toBe(quiet.byId.a.tasks);
    expect(quiet.dags.map((compiled) => compiled.locate({ task: "t" }).line)).toEqual([1, 2]);
    const { warnings } = await compile(
      "a: {tasks: {t: {run: x, colour: 1}}}\nb: {tasks: {t: {run: x, colour: 1}}}",
    );
    expect(warnings).toEqual(matching(/:1 /, /:2 /));
  });

  test("only one DAG can be compiled", async () => {
    const files = {
      "a.yml": `${dagText("a")}b: {tasks: 1}`,
      "f.yml": "f_${{ row }}:\n  for_each: {rows: [1, 2]}\n  tasks: {t: {run: x}}",
    };
    expect(await compile(files, { only: "f_2" })).toMatchObject({ ids: ["f_2"], errors: [] });
    expect(await compile(files, { only: "a" })).toMatchObject({ ids: ["a"], errors: [] });
  });

  test("a file's result says what it read, and what is broken", () => {
    const folder = scratchFolder({
      "a/f.yml": `f_\${{ row.n }}:\n  for_each: {rows: missing.csv}\n${dagText("ok")}bad: {tasks: 1}`,
    });
    const [file, project] = [join(folder, "a/f.yml"), projectOf({ env: {} }, folder)];
    const result = new Compiler(project).compileFile(file);
    expect(result.reads).toEqual(
      expect.arrayContaining(
        ["defaults.yml", "a/defaults.yml", "a/missing.csv"].map((name) => join(folder, name)),
      ),
    );
    const { failures } = combine([result], project);
    const member = { id: "f_1", fleet: { template: "f_${{ row.n }}", key: "1" } };
    expect(
      [member, { id: "bad" }, { id: "removed" }].map((dag) => isBroken({ dag, file }, failures)),
    ).toEqual([true, true, false]);
  });
});

describe("a compiled DAG", () => {
  const versionOf = async (files, options) => (await compileOne(files, options)).dags[0].version;

  test("its version ignores positions, folders, key order and the values of variables", async () => {
    const version = await versionOf(withTasks("t: {call: ./f.ts#f, retries: 1, pool: p, args: {k: $K}}"), {
      env: { K: "1" },
    });
    const moved = `\n# moved\n${withTasks("t: {pool: p, args: {k: $K}, retries: 1, call: ./f.ts#f}")}`;
    expect(await versionOf({ "other.yml": moved }, { env: { K: "2" } })).toBe(version);
    expect(await versionOf(moved.replace("retries: 1", "retries: 2"))).not.toBe(version);
  });

  test("it knows where each part and each value is written", async () => {
    const { dags, folder } = await compile({
      "defaults.yml": "default_args:\n  rate_limit: api",
      "t.csv": "id\na\n",
      "dags.yml": `d_\${{ row.id }}:
  for_each: {rows: t.csv}
  on_failure_callback: m.alert
  description: About \${{ row.id }}
  tasks:
    t:
      for_each: {rows: [1], as: n}
      call: ./f.ts#go
      args:
        symbol: x`,
    });
    const [compiled] = dags;
    const at = (file, line) => expect.objectContaining({ file: join(folder, file), line });
    expect([compiled.position, compiled.rowPosition]).toEqual([at("dags.yml", 1), at("t.csv", 2)]);
    expect(["symbol", "rate_limit", "pool"].map((key) => compiled.locate({ task: "t", key }))).toEqual([
      at("dags.yml", 10),
      at("defaults.yml", 2),
      at("dags.yml", 6),
    ]);
    expect(compiled.locate({ group: "t[]", key: "for_each" })).toEqual(at("dags.yml", 7));
    expect(compiled.callables()).toMatchObject([
      { role: "callback", position: at("dags.yml", 3) },
      { role: "task", task: "t", position: at("dags.yml", 8) },
    ]);
    expect(compiled.resolvedConfig()).toEqual(
      expect.arrayContaining([
        { path: ["default_args", "rate_limit"], value: "api", origin: at("defaults.yml", 2) },
        expect.objectContaining({
          path: ["description"],
          fromRow: { value: "About a", origin: at("t.csv", 2) },
        }),
      ]),
    );
  });
});

test("loadYamlDags loads in dag-factory's five ways", async () => {
  const dagsFolder = scratchFolder({
    "a.yml": dagText("a"),
    "b.yml": dagText("b"),
    "defaults.yml": "description: folder",
    "other/defaults.yml": "description: other",
  });
  const load = async (options) =>
    (await loadYamlDags({ dagsFolder, ...options })).dags.map((dag) => `${dag.id} ${dag.description}`);
  const configDict = { c: { tasks: { t: { call: "m.f", args: { ticker: "NO" } } } } };
  const defaultsConfigPath = join(dagsFolder, "other");
  expect(await load({ configDict: {} })).toEqual(["a folder", "b folder"]);
  expect(await load({ configFilepath: join(dagsFolder, "b.yml"), configDict })).toEqual(["b folder"]);
  expect(await load({ configDict, defaultsConfigPath })).toEqual(["c other"]);
  expect(await load({ defaultsConfigDict: { description: "data" } })).toEqual(["a data", "b data"]);
  await expect(load({ defaultsConfigPath, defaultsConfigDict: {} })).rejects.toThrow("not both");
  expect((await loadYamlDags({ configDict: { c: { shedule: 1 } } })).diagnostics).toContainEqual(
    expect.objectContaining({ file: "<config>", severity: "error", dagId: "c" }),
  );
});
