import { expect, test } from "vitest";
import { checkRunnable } from "../../src/project/check/index.js";
import { loadProject } from "../../src/project/load-project.js";
import { loadSettings } from "../../src/project/settings.js";
import { scratchFolder } from "../support/scratch-folder.js";

const FUNCTIONS = `
def pair(a, b=1): pass
def anything(a, *args, **kwargs): pass
def context(ds, ti, params): pass
def old(execution_date): pass
def keyed(key): pass
def only(a, /, *, b): pass
`;
const PYTHON = "operator: airflow.operators.python.PythonOperator, python_callable";

/** Each task, and what `check` says of it. */
const CASES = [
  ["call: f.pair, args: { a: 1 }"],
  ["call: f.pair, args: [1, 2]"],
  ["call: f.pair, args: [1, 2, 3]", /^error .* given 3 arguments by position, and takes 2/],
  ["call: f.pair, args: { b: 1 }", /^error .* needs the argument "a"/],
  ["call: f.pair, args: { a: 1, colour: 2 }", /^error .* takes no argument "colour"\.$/],
  [`${PYTHON}: f.pair, op_kwargs: { a: 1, colour: 2 }`, /^warning .* "colour", so it is dropped/],
  [`${PYTHON}: f.pair, op_args: [1], op_kwargs: { a: 1 }`, /^error .* "a" twice/],
  [`${PYTHON}: f.context, op_args: [1]`, /^error .* "ds" twice: by position, and from the context/],
  ["call: f.anything, args: { a: 1, colour: 2 }"],
  ["call: f.anything", /^error .* needs the argument "a"/],
  ["call: f.context"],
  ["call: f.old", /^error .* needs the argument "execution_date"/],
  ["call: f.keyed", /^error .* needs the argument "key"/],
  ["call: f.keyed, for_each: { rows: [x] }"],
  [`${PYTHON}: f.only, op_args: [1], op_kwargs: { b: 2 }`],
  ["call: f.only, args: [1]", /^error .* needs the argument "b"/],
  ["call: f.pair, expand: { a: [1, 2] }"],
  ["call: f.pair, args: { a: 1 }, expand: { colour: [1] }", /^error .* takes no argument "colour"/],
  ["call: f.pair, expand_kwargs: [{ a: 1 }, { b: 2 }]", /^error .* needs the argument "a"/],
  ["call: f.pair, expand_kwargs: +source"],
  [`${PYTHON}: f.pair, expand: { op_args: [[1], [2]] }`],
  [`${PYTHON}: f.pair, expand: { op_args: source.output }`],
  [`${PYTHON}: f.pair, expand: { op_kwargs: [{ a: 1 }, { b: 1 }] }`, /^error .* needs the argument "a"/],
  ["decorator: airflow.sdk.task, python_callable: f.pair, a: 1, colour: 2", /^error .* no argument "colour"/],
  ["call: f.pair, args: { a: { __type__: f.Absent } }", /^error f has no function "Absent"/],
];

test("a task's arguments are held against its Python function, as the call would bind them", async () => {
  const dags = CASES.map(
    ([task], index) => `d${index}: { tasks: { source: { run: echo }, t: { ${task} } } }`,
  );
  const airflow2 = "airflow2: { schedule_interval: null, tasks: { t: { call: f.old } } }";
  const folder = scratchFolder({ "dags/a.yml": [...dags, airflow2].join("\n"), "dags/f.py": FUNCTIONS });
  const settings = loadSettings({}, {}, folder);
  const project = await loadProject(settings);
  expect(project.dags).toHaveLength(CASES.length + 1);
  const { diagnostics } = await checkRunnable(project, settings);
  const said = (id) =>
    diagnostics.filter(({ dagId }) => dagId === id).map((one) => `${one.severity} ${one.message}`);
  for (const [index, [task, ...faults]] of CASES.entries()) {
    expect(said(`d${index}`), task).toEqual(faults.map((fault) => expect.stringMatching(fault)));
  }
  expect(said("airflow2")).toEqual([]);
});
