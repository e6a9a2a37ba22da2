import { describe, expect, test } from "vitest";
import { compile, compileOne, matching, template, upstreamOf, withTasks } from "./support.js";

const inGroup = (group, more = "") => `{run: x, task_group_name: ${group}${more && `, ${more}`}}`;

describe("groups", () => {
  test("an edge reaches a group's roots and leaves from its leaves, in whatever order it is written", async () => {
    const { dag } = await compileOne(
      withTasks(
        `
end: {run: x, dependencies: outer}
a: ${inGroup("first")}
b: ${inGroup("first", "dependencies: [a]")}
c: ${inGroup("second")}
start: {run: x}`,
        `
task_groups:
  outer: {dependencies: [start]}
  second: {parent_group_name: outer, dependencies: [first], prefix_group_id: false}
  first: {parent_group_name: outer}`,
      ),
    );
    expect(upstreamOf(dag)).toEqual({
      start: [],
      "outer.first.a": ["start"],
      "outer.first.b": ["outer.first.a"],
      c: ["outer.first.b"],
      end: ["c"],
    });
  });

  test("an empty group passes its edges on", async () => {
    const { dag, warnings } = await compileOne(
      withTasks("a: {run: x}\nb: {run: x, dependencies: [g]}", "task_groups: {g: {dependencies: [a]}}"),
    );
    expect(upstreamOf(dag).b).toEqual(["a"]);
    expect(warnings).toEqual(matching(/"g" has no tasks/));
  });

  test.each([
    ["a: {run: x, dependencies: [b]}\nb: {run: +a}", "", /cycle: (a -> b -> a|b -> a -> b)/],
    ["a: {run: x, dependencies: [a]}", "", /after itself/],
    [`a: ${inGroup("g", "dependencies: [g]")}`, "task_groups: {g: {}}", /inside "g"/],
    [`a: ${inGroup("g")}\nb: {run: +a}`, "task_groups: {g: {dependencies: [b]}}", /cycle/],
    [`a: ${inGroup("gruop")}\nb: ${inGroup("group")}`, "task_groups: {group: {}}", /Did you mean "group"/],
    [
      `a: ${inGroup("g")}`,
      "task_groups: {g: {parent_group_name: h}, h: {parent_group_name: g}}",
      /inside itself/,
    ],
    ["- {task_id: a, run: x}\n- {task_id: a, run: y}", "", /named "a", on lines 3 and 4/],
    [`g.a: {run: x}\na: ${inGroup("g")}`, "task_groups: {g: {}}", /named "g.a"/],
    [`a: ${inGroup("g")}\nb: {run: +g}`, "task_groups: {g: {}}", /no for_each/],
    [`a: ${inGroup("g")}`, "task_groups: {g: {trigger_rule: all_done}}", /Only a group with lanes/],
    ["- {run: x}", "", /needs a "task_id"/],
  ])("%j with %j is an error", async (tasks, keys, cause) => {
    expect((await compile(withTasks(tasks, keys))).errors).toEqual(matching(cause));
  });

  test("groups that would make too many edges are refused", async () => {
    const tasks = Array.from({ length: 100 }, (_, i) => `t${i}: ${inGroup(i % 2 ? "a" : "b")}`).join("\n");
    const file = withTasks(tasks, "task_groups: {a: {}, b: {dependencies: [a]}}");
    expect((await compile(file, { limits: { config_nodes: 2000 } })).errors).toEqual(
      matching(/too many edges/),
    );
  });

  test("a chain far longer than the call stack compiles", async () => {
    const chain = Array.from({ length: 20_000 }, (_, i) => `t${i}: {run: x, dependencies: [t${i + 1}]}`);
    const { dag } = await compileOne(withTasks([...chain, "t20000: {run: x}"].join("\n")));
    expect(dag.tasks).toHaveLength(20_001);
  });
});

describe("lanes", () => {
  test("edges that cross a lane's border move to its group, and references still name the task", async () => {
    const { dag, tasks } = await compileOne(
      withTasks(
        `
list: {run: x}
setup: {run: x}
get: {call: m.f, task_group_name: ticker, args: {s: "\${{ t }}", c: +setup}}
put: {call: m.f, task_group_name: part, args: {bars: +get, p: "\${{ t }}/\${{ row }}"}}
report: {call: m.f, args: {all: +put, lanes: +ticker}}`,
        `
task_groups:
  part: {parent_group_name: ticker, for_each: {rows: "\${{ t.parts }}"}}
  ticker:
    trigger_rule: none_failed
    for_each: {rows: +list, as: t, max_active: 20, tolerate_failures: 5%}`,
      ),
    );
    expect(upstreamOf(dag)).toEqual({
      list: [],
      setup: [],
      ticker: ["list", "setup"],
      "ticker.get": [],
      "ticker.part": ["ticker.get"],
      "ticker.part.put": [],
      report: ["ticker"],
    });
    expect(dag.maxActiveTasks).toBe(20);
    expect(dag.laneGroups).toMatchObject([
      {
        id: "ticker",
        rows: { $: "output", task: "list" },
        triggerRule: "none_failed",
        tolerateFailures: { percent: 5 },
      },
      {
        inLanes: "ticker",
        rows: { source: "${{ t.parts }}", rows: true },
        maxActive: 20,
        tolerateFailures: { count: 0 },
      },
    ]);
    expect(tasks.report.args.op_kwargs).toEqual({
      all: { $: "output", task: "ticker.part.put" },
      lanes: { $: "lanes", group: "ticker" },
    });
    expect(tasks["ticker.get"].args.op_kwargs.s).toEqual(template("${{ t }}", { rows: true }));
  });

  test("a for_each on a task gives a group that takes its rule and its edges", async () => {
    const { dag, tasks } = await compileOne(
      withTasks(`
a: {run: x}
t: {run: "echo \${{ row }}", for_each: {rows: [1, 2]}, dependencies: [a], trigger_rule: all_done}
z: {call: m.f, args: {results: +t, lanes: "+t[]"}}`),
    );
    expect(dag.laneGroups).toMatchObject([
      { id: "t[]", rows: [1, 2], upstream: ["a"], triggerRule: "all_done", maxActive: 16 },
    ]);
    expect(tasks.t).toMatchObject({ inLanes: "t[]", upstream: [], triggerRule: "all_success" });
    expect(tasks.z).toMatchObject({
      upstream: ["t[]"],
      args: { op_kwargs: { lanes: { $: "lanes", group: "t[]" } } },
    });
    expect(dag.groups).toEqual([]);
  });

  test("a task between two tasks of the same lanes is a cycle", async () => {
    const { errors, diagnostics } = await compile(
      withTasks(
        `a: ${inGroup("g")}\nout: {run: +a}\nb: ${inGroup("g", "dependencies: [out]")}`,
        "task_groups: {g: {for_each: {rows: [1]}}}",
      ),
    );
    expect(errors).toEqual(matching(/cycle/));
    expect(diagnostics[0].hint).toContain('"g" is one step');
  });

  test("a table's rows are embedded untyped, and a bad one is only a warning", async () => {
    const { dag, warnings } = await compileOne({
      "dags.yml": withTasks(`t: {run: x, for_each: {rows: t.csv, columns: {n: integer}}}`),
      "t.csv": "n,name\n1,a\nx,b\n",
    });
    expect(dag.laneGroups[0].rows).toEqual([
      { n: "1", name: "a" },
      { n: "x", name: "b" },
    ]);
    expect(warnings).toEqual(matching(/^t\.csv:3 Bad row/));
  });

  test("settings that read a lane's row are left for the engine", async () => {
    const { tasks } = await compileOne(
      withTasks(
        `a: ${inGroup("g", 'retries: "${{ row.n }}"')}\nb: ${inGroup("g", "pool: fixed")}`,
        'task_groups: {g: {for_each: {rows: [{n: 1, p: x}]}, default_args: {pool: "${{ row.p }}"}}}',
      ),
    );
    expect(tasks["g.a"].laneSettings).toEqual({ pool: "${{ row.p }}", retries: "${{ row.n }}" });
    expect(tasks["g.b"].laneSettings).toBeUndefined();
  });

  test("a whole command from an enum column is marked safe", async () => {
    const { tasks } = await compileOne(
      withTasks(`t: {run: "\${{ row.c }}", for_each: {rows: [{c: ls -l}], columns: {c: {enum: [ls -l]}}}}`),
    );
    expect(tasks.t.args.command).toEqual(template("${{ (row.c) | safe }}", { rows: true }));
  });

  test.each([
    ['run: x, owner: "${{ row.a }}"', /"owner" is the same for every lane/],
    ['call: "${{ row.a }}"', /only enum columns/],
    ['run: "echo ${{ row.b }}"', /no column "b"/],
    ['run: "echo ${{ item.a }}"', /reads only row here, not "item"/],
    ['run: "echo ${{ row.a + }}"', /cannot be read/],
  ])("%s in a lane is an error", async (keys, cause) => {
    const { errors } = await compile(withTasks(`t: {for_each: {rows: [{a: 1}]}, ${keys}}`));
    expect(errors).toEqual(matching(cause));
  });

  test("an outer row that an inner one would hide is an error, not a wrong value", async () => {
    const { errors } = await compile(
      withTasks(
        `t: ${inGroup("g", "for_each: {rows: [{n: 2}]}")}`,
        'task_groups: {g: {for_each: {rows: [{n: 1}]}, default_args: {retries: "${{ row.n }}"}}}',
      ),
    );
    expect(errors).toEqual(matching(/"row" is the row of an inner for_each/));
  });
});
