import { describe, expect, test } from "vitest";
import { loadYamlDags } from "../../src/compile/load-yaml-dags.js";
import { checkRows } from "../../src/core/rows.js";
import { compile, compileOne, matching, withTasks } from "./support.js";

function fleet(table, forEach, task = "run: echo", file = "t.csv") {
  const yaml = `d_\${{ row.id }}:\n  for_each: { rows: ${file}${forEach} }\n  tasks:\n    t:\n      ${task}\n`;
  return compile({ "dags.yml": yaml, [file]: table });
}

describe("a cell that is text", () => {
  test.each([
    ["row.x", "yes", "FALSE", /count as true.*type boolean/],
    ["row.id and not (not row.x)", "1", "0", /count as true/],
    ["row.x != 1", "2", "1", /not equal one.*integer/],
    ["row.x not in [1, 3]", "2", "3", /not equal one/],
    ["row.x != false", "true", "no", /not equal false/],
    ["row.x * 2 != ''", "-", "3", /repeat it/],
    ["row.x + row.x != ''", "-", "3", /join it/],
    ["row.x >= row.x", "-", "3", /9 would come after 10/],
  ])("is not misread by %s", async (where, good, bad, cause) => {
    const { ids, errors } = await fleet(`id,x\na,${good}\nb,${bad}\n`, `, where: "${where}"`);
    expect(ids).toEqual(["d_a"]);
    expect(errors).toEqual(matching(new RegExp(`^t.csv:3 .*${cause.source}`)));
  });

  test("can still be tested for being empty, and stand before a fallback", async () => {
    const task = "{ run: echo, owner: \"${{ row.x or 'none' }}\" }";
    const { byId, errors } = await fleet("id,x\na,NO\nb,\n", `, where: "row.x != ''"`, task);
    expect(errors).toEqual([]);
    expect(Object.values(byId).map(({ tasks }) => tasks[0].owner)).toEqual(["NO"]);
  });

  test("gives a boolean setting in any of a table's spellings", async () => {
    const { dags, errors } = await fleet(
      "id,x\na,Y\nb,0\n",
      "",
      '{ run: echo, depends_on_past: "${{ row.x }}" }',
    );
    expect(errors).toEqual([]);
    expect(dags.map(({ dag }) => Boolean(dag.tasks[0].dependsOnPast))).toEqual([true, false]);
  });
});

test("a where that leaves out every row is a warning", async () => {
  const { warnings } = await fleet("id,x\na,TRUE\n", `, where: "row.x == 'true'"`);
  expect(warnings).toEqual(matching(/dags.yml:2 "where" leaves out every row/));
});

describe("a header in another spelling, with no columns declared", () => {
  const task = "run: echo ${{ row.target_table }} ${{ row.note | default('-') }}";

  test.each([
    ["t.csv", "ID,Target Table,NOTE,On\na,x,n,y\n", "id,target_table,note,on\na,x,n,y\n"],
    [
      "t.json",
      '[{"Id":"a","targetTable":"x","Note":"n","ON":"y"}]',
      '[{"id":"a","target_table":"x","note":"n","on":"y"}]',
    ],
  ])("gives the DAG that a clean %s does", async (file, typed, clean) => {
    const [one, other] = await Promise.all(
      [typed, clean].map((table) => fleet(table, `, where: "row.on == 'y'"`, task, file)),
    );
    expect(one.errors).toEqual([]);
    expect(one.ids).toEqual(["d_a"]);
    expect(one.byId).toEqual(other.byId);
  });

  test("reaches lanes", async () => {
    const { dag } = await compileOne(
      withTasks('t: {for_each: {rows: [{Symbol: A}]}, run: "echo ${{ row.symbol }}"}'),
    );
    const [lanes] = dag.laneGroups;
    expect(checkRows(lanes.rows, lanes).rows[0].row).toEqual({ symbol: "A" });
  });
});

describe("a row that chooses the program", () => {
  const withTool = (run, column) =>
    withTasks(`t:\n  for_each: {rows: [{tool: echo, x: a}], columns: {tool: ${column}}}\n  run: ${run}`);

  test.each([
    ["${{ row.tool }} ${{ row.x }}", "${{ (row.tool) | safe }} ${{ row.x }}"],
    [
      "cd {{ ds }} && A=1 ${{ row.tool }} ${{ row.tool }}",
      "cd {{ ds }} && A=1 ${{ (row.tool) | safe }} ${{ row.tool }}",
    ],
    ["python3 ${{ row.tool }}", "python3 ${{ (row.tool) | safe }}"],
  ])("in %s needs an enum, and then goes in as code", async (run, source) => {
    const { tasks } = await compileOne(withTool(run, "{enum: [echo]}"));
    expect(tasks.t.args.command.source).toBe(source);
    expect((await compile(withTool(run, "string"))).errors).toEqual(matching(/only enum columns/));
  });
});

test.each([
  ["${{ row.id | lowr }}", /^dags.yml:5 .*no filter "lowr". Did you mean "lower"\?$/],
  ["${{ row.id.lowr() }}", /^dags.yml:5 .*no attribute "lowr". Did you mean "lower"\?$/],
  ["${{ row.id + }}", /^dags.yml:5 .*[^.]\.$/],
])("%s is reported once, in the template", async (expression, fault) => {
  const { errors } = await fleet("id\na\nb\nc\n", "", `run: echo ${expression}`);
  expect(errors).toEqual(matching(fault));
});

test.each([
  ["{{ dss }}", "", /"dss" is undefined/],
  ["{{ execution_date }}", "", /Use logical_date\.$/],
  ["{{ ds | nodash }}", "", /no filter "nodash"/],
  ["{{ add(1) }}", "user_defined_macros: {add: m.add}", /the macro "add" will fail/],
  [
    "{{ execution_date }} {{ n }} {{ other | default(1) }}",
    "schedule_interval: '@daily'\nuser_defined_macros: {n: 1}",
  ],
  ["{% set a = 1 %}{{ a }}", ""],
])("Jinja %s is judged before it runs", async (jinja, keys, cause) => {
  const { warnings } = await compileOne(withTasks(`t: {run: "echo ${jinja}"}`, keys));
  expect(warnings).toEqual(cause ? matching(cause) : []);
});

test("a key written twice in an inline row fails only that lane", async () => {
  const { byId } = await compile(withTasks("t: {for_each: {rows: [{a: 1}, {a: 2, a: 3}]}, run: echo}"));
  const [lanes] = byId.d.laneGroups;
  expect(checkRows(lanes.rows, lanes).rows.map(({ error }) => error !== undefined)).toEqual([false, true]);
  const beside = await compile(withTasks("t: {for_each: {rows: [{a: 2, a: 3}]}, run: echo, run: ls}"));
  expect(beside.ids).toEqual([]);
});

test.each(["depends_on", "needs", "upstream"])("%s does not lose an edge", async (key) => {
  const { errors } = await compile(withTasks(`a: {run: echo}\nb: {run: echo, ${key}: [a]}`));
  expect(errors).toEqual(matching(/Did you mean "dependencies"/));
});

test("a row with nothing for the id makes no DAG", async () => {
  const { ids, errors } = await fleet('[{"id":"a"},\n{"id":""},\n{"id":null}]', "", undefined, "t.json");
  expect(ids).toEqual(["d_a"]);
  expect(errors).toEqual(matching(/^t.json:2 .*no value for the DAG's id/, /^t.json:3 .*no value/));
});

test("a version keeps its zero", async () => {
  expect((await fleet("- id: 3.9\n- id: 3.10\n", ", key: id", undefined, "t.yml")).ids).toEqual([
    "d_3.9",
    "d_3.10",
  ]);
  const { ids, errors } = await compile(
    "py_${{ row }}:\n  for_each: {rows: [3.9, 3.10]}\n  tasks: {t: {run: echo}}",
  );
  expect(ids).toEqual(["py_3.9"]);
  expect(errors).toEqual(matching(/Write "3.10" in quotes/));
});

test("a cell gives several tags", async () => {
  const { byId, errors } = await fleet(
    'id,x\na,"us, tech"\nb,"[""us""]"\n',
    "",
    "run: echo\n  tags: ${{ row.x }}",
  );
  expect(byId.d_a.tags).toEqual(["us", "tech"]);
  expect(errors).toEqual(matching(/^t.csv:3 These tags are a list/));
});

test("loadYamlDags refuses an option that it does not know", async () => {
  await expect(loadYamlDags({ dags_folder: "x" })).rejects.toThrow('Did you mean "dagsFolder"?');
  await expect(loadYamlDags("x")).rejects.toThrow("takes options");
});

test.each([
  ["{{ conn[row.x].password }}", /only enum columns/],
  ["{% set c = conn.get('db_' ~ row.x) %}", /only enum columns/],
  ["{{ var.value[row.x] }}", /only enum columns/],
  ["{{ var.json.get(row.x | lower) }}", /only enum columns/],
  ["{{ row.y }}", /no column "y"/],
  [
    "{{ var.value['limit_' ~ row.x] }} {{ var.value.get('a', row.x) }} {{ conn[row.id].host }} {{ row.y | d(1) }}",
  ],
])("Jinja %s is held to the rules for rows", async (jinja, cause) => {
  const { ids, errors } = await fleet("id,X\na,b\n", ", columns: {id: {enum: [a]}}", `run: "echo ${jinja}"`);
  expect(errors).toEqual(cause ? matching(cause) : []);
  expect(ids).toEqual(cause ? [] : ["d_a"]);
});
