import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../../../src/compile/diagnostics.js";
import { checkPythonFiles, discover } from "../../../src/compile/discovery/index.js";
import { DEFAULT_LIMITS as limits } from "../../../src/model/limits.js";
import { scratchFolder, writeFiles } from "../../support/scratch-folder.js";

const NOBODY = 65_534;
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));
const withSyntax = (syntax) => ({ env: { AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX: syntax } });

function dagsFolder(files, links = {}) {
  const folder = join(scratchFolder(), "dags");
  mkdirSync(folder);
  writeFiles(folder, files);
  for (const [link, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, link)), { recursive: true });
    symlinkSync(target, join(folder, link));
  }
  return folder;
}

function find(path, options = {}) {
  const diagnostics = new Diagnostics();
  const found = discover({ path, diagnostics, limits, env: {}, ...options });
  const short = (file) => relative(found.root, file);
  return {
    yaml: found.yamlFiles.map(short),
    modules: found.dagModules.map(short),
    python: found.pythonFiles.map(short),
    folders: found.folders.map(short),
    faults: diagnostics.list.map((d) => `${d.severity} ${short(d.file)}:${d.line} ${d.message}`),
  };
}

describe("as dag-factory was recorded", () => {
  const cases = JSON.parse(
    readFileSync(new URL("../../conformance/corpus/ignore.json", import.meta.url), "utf8"),
  );
  test.each(cases)("$name", ({ files, paths, symlinks, syntax, loaded }) => {
    const folder = dagsFolder({ ...files, ...empty(...paths) }, symlinks);
    expect(find(folder, withSyntax(syntax)).yaml).toEqual(loaded.toSorted());
  });
});

test("each kind of file is found, and settings, packages, environments and state are not", () => {
  const folder = dagsFolder(
    empty(
      ...["b.yml", "a/z.yaml", "x.dag.ts", "y.dag.js", "tasks.ts", "tasks.py", "venv/real.yml"],
      ...["dagfleet.config.yml", "node_modules/p/a.yml", ".git/a.yml", "state/a.yml"],
      ...["py/pyvenv.cfg", "py/lib/a.py", "conda/conda-meta/history", "conda/a.yml"],
    ),
    { "state-too": "state" },
  );
  expect(find(folder, { stateFolder: join(folder, "state") })).toEqual({
    yaml: ["a/z.yaml", "b.yml", "venv/real.yml"],
    modules: ["x.dag.ts", "y.dag.js"],
    python: ["tasks.py"],
    folders: ["", "a", "venv"],
    faults: [],
  });
});

test("a named file is read whatever its name, even when its folder ignores it", () => {
  const folder = dagsFolder({ ".airflowignore": "*.yml", ...empty("a.yml", "b.conf", "c.dag.ts") });
  expect(find(join(folder, "a.yml")).yaml).toEqual(["a.yml"]);
  expect(find(join(folder, "b.conf")).yaml).toEqual(["b.conf"]);
  expect(find(join(folder, "c.dag.ts"))).toMatchObject({ yaml: [], modules: ["c.dag.ts"] });
});

test("a file from outside meets only the root's basename patterns", () => {
  const folder = dagsFolder({
    ".airflowignore": "a.yml\nout/b.yml\nout/",
    "sub/.airflowignore": "b.yml",
    ...empty("../out/a.yml", "../out/b.yml"),
  });
  const named = (name, more) => find(join(folder, "../out", name), { dagsFolder: folder, ...more });
  expect(named("a.yml")).toMatchObject({ yaml: [], faults: [expect.stringContaining("is not read")] });
  expect(named("b.yml").yaml).toEqual(["../out/b.yml"]);
  expect(named("a.yml", withSyntax("regexp")).yaml).toEqual(["../out/a.yml"]);
});

test("a pattern that ends in /** closes its folder, or opens it again, as in dag-factory", () => {
  const paths = empty("a/keep.yml", "b/x.yml", "b/a/y.yml");
  expect(find(dagsFolder({ ".airflowignore": "a/**\n!keep.yml", ...paths })).yaml).toEqual([
    "b/a/y.yml",
    "b/x.yml",
  ]);
  expect(find(dagsFolder({ ".airflowignore": "*\n!a/**", ...paths })).yaml).toEqual(["a/keep.yml"]);
});

test("an ignore file may be saved with a byte order mark", () => {
  const folder = dagsFolder({
    ".airflowignore": Buffer.from("\ufeffa.yml\r\n", "utf16le"),
    ...empty("a.yml", "b.yml"),
  });
  expect(find(folder).yaml).toEqual(["b.yml"]);
});

test("what cannot be followed is reported, unless it is ignored", () => {
  const links = { "gone.yml": "nowhere", self: "self", old: "nowhere", ".#a.yml": "editor.1" };
  const folder = dagsFolder({ ".airflowignore": "old/", ...empty("a.yml", "b.YML") }, links);
  expect(find(folder)).toMatchObject({
    yaml: ["a.yml"],
    faults: [
      "error gone.yml:1 This link leads nowhere: it points to nowhere.",
      "warning self:1 This link leads nowhere: it points to self.",
      "warning b.YML:1 This file is not read as DAGs: its extension has capitals.",
    ],
  });
  expect(find(join(folder, "missing")).faults).toEqual(["error :1 There is no such file or folder."]);
});

test("an unreadable folder or ignore file is reported, and the rest is found", () => {
  const folder = dagsFolder(empty("a.yml", "locked/b.yml", "unsure/.airflowignore", "unsure/c.yml"));
  chmodSync(dirname(folder), 0o755);
  for (const path of ["locked", "unsure/.airflowignore"]) chmodSync(join(folder, path), 0);
  const user = process.geteuid();
  // Root may read anything.
  if (user === 0) process.seteuid(NOBODY);
  try {
    expect(find(folder)).toMatchObject({
      yaml: ["a.yml"],
      faults: [
        "error locked:1 Cannot read this folder: permission is denied.",
        expect.stringMatching(/^error unsure\/.airflowignore:1 .*permission is denied/),
      ],
    });
  } finally {
    process.seteuid(user);
    chmodSync(join(folder, "locked"), 0o755);
  }
});

test("a bad pattern is a warning at its line, and a bad syntax setting stops everything", () => {
  const folder = dagsFolder({ ".airflowignore": "\\Aa\\.yml\\Z\n*.yml", ...empty("a.yml", "b.yml") });
  expect(find(folder, withSyntax("REGEXP"))).toMatchObject({
    yaml: ["b.yml"],
    faults: [expect.stringMatching(/^warning .airflowignore:2 This line is skipped/)],
  });
  expect(() => find(folder, withSyntax("regex"))).toThrow("must be glob or regexp");
});

describe("Python files", () => {
  function warnings(code) {
    const diagnostics = new Diagnostics();
    checkPythonFiles([join(scratchFolder({ "a.py": code }), "a.py")], { diagnostics, limits });
    return diagnostics.list.map(({ line, message, hint }) => `${line} ${message} ${hint}`);
  }

  test.each([
    [
      "from dagfactory import load_yaml_dags\n\nload_yaml_dags(globals(), config_filepath=p)",
      /^3 .*calls dag-factory.*--dags FILE/,
    ],
    [
      "import dagfactory\nfrom airflow import DAG\nf = dagfactory.DagFactory('a.yml')",
      /^3 .*needs no loader/,
    ],
    ["from airflow import DAG\n'''\nDAG(\n'''\nwith DAG('a'):\n  pass", /^5 .*defines a DAG.*for_each/],
    ["from airflow.sdk import dag\n@dag\ndef a(): pass", /^2 .*defines a DAG/],
  ])("%j is told its equivalent", (code, expected) => {
    expect(warnings(code)).toEqual([expect.stringMatching(expected)]);
  });

  test.each([
    "from airflow.exceptions import AirflowSkipException\ndef a(dag: DAG): pass # DAG(",
    'import airflow\nprint("with DAG(x)")\n@dag.task\ndef a(): pass',
    "# airflow\nfrom graphs import DAG\nDAG()",
  ])("%j is left alone", (code) => expect(warnings(code)).toEqual([]));
});
