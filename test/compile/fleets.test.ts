import { describe, expect, test } from "vitest";
import { isBroken } from "../../src/compile/index.js";
import { compile, indent, matching, template, upstreamOf } from "./support.js";

/** A fleet over `t.csv`. Its own keys start on line 3. */
const fleet = (keys, csv, block = "") => ({
  "dags.yml": `d_\${{ row.id }}:\n  for_each: {rows: t.csv, key: id${block && `, ${block}`}}\n${indent(keys, 2)}\n`,
  "t.csv": csv,
});

test("a row's values go into any key, and whole ones keep their type", async () => {
  const { byId, errors } = await compile(
    fleet(
      `
schedule: \${{ row.cron }}
tags: [market, "$TEAM-\${{ row.id }}"]
default_args: {retries: 5}
params:
  id: \${{ row.id }}
tasks:
  load_\${{ row.id }}:
    call: m.f
    retries: \${{ row.n }}
    args:
      n: \${{ row.n }}
      path: \${{ row.id }}/{{ ds }}
  tell:
    run: echo \${{ row.id }}
    dependencies: ["load_\${{ row.id }}"]`,
      "id,cron,n\nNA,0 1 * * *,2\nON,,\n",
      "columns: {n: {type: integer, required: false}}",
    ),
    { env: { TEAM: "${{ row.n }}" } },
  );
  expect(errors).toEqual([]);
  expect(byId.d_NA).toMatchObject({
    schedule: { expressions: ["0 1 * * *"] },
    tags: ["market", "${{ row.n }}-NA"],
    params: [{ default: template("${{ row.id }}", { rows: true, jinja: false }) }],
    fleet: { template: "d_${{ row.id }}", key: "NA", as: "row", row: { id: "NA", n: 2 } },
    tasks: [
      { retries: 2, args: { op_kwargs: { n: 2, path: template("${{ row.id }}/{{ ds }}", { rows: true }) } } },
      { args: { command: template("echo ${{ row.id }}", { rows: true }) } },
    ],
  });
  expect(byId.d_ON).toMatchObject({ schedule: { kind: "manual" }, tasks: [{ retries: 5 }, {}] });
  expect(upstreamOf(byId.d_ON)).toEqual({ load_ON: [], tell: ["load_ON"] });
});

test("what rows do not change is shared", async () => {
  const keys = 'tasks: {a: {call: m.f, args: {x: "${{ row.id }}"}}, b: {run: "echo ${{ row.id }}"}}';
  const { d_a, d_b } = (await compile(fleet(keys, "id\na\nb\n"))).byId;
  expect(d_b.tasks[1]).toBe(d_a.tasks[1]);
  expect(d_b.tasks[0].callable).toBe(d_a.tasks[0].callable);
  expect([d_a, d_b].map(({ tasks }) => tasks[0].args.op_kwargs.x)).toEqual(["a", "b"]);
});

test("a task is shared only while nothing around it comes from the row", async () => {
  const tasks =
    "tasks: {a: {run: x, task_group_name: g, for_each: {rows: [1], as: n}, trigger_rule: all_done}, b: {run: +a, pool: '${{ row.id }}'}, c: {run: +b}}";
  for (const [keys, owners] of [
    ["task_groups: {g: {}}", ["airflow", "airflow"]],
    ["task_groups: {g: {}}\ndefault_args: {owner: '${{ row.id }}'}", ["x", "y"]],
    ["task_groups: {g: {default_args: {owner: '${{ row.id }}'}}}", ["x", "y"]],
  ]) {
    const { dags, byId } = await compile(fleet(`${keys}\n${tasks}`, "id\nx\ny\n"));
    expect(dags.map(({ dag }) => dag.tasks[0].owner)).toEqual(owners);
    expect(upstreamOf(byId.d_y)).toEqual({ "g.a": [], "g.a[]": [], b: ["g.a[]"], c: ["b"] });
    expect(byId.d_y.laneGroups[0].triggerRule).toBe("all_done");
  }
});

describe("faults", () => {
  test("a bad row points at its line and hurts no other", async () => {
    const { ids, errors } = await compile(
      fleet(
        'schedule: ${{ row.cron }}\ntasks: {a: {run: x}, b: {run: x, dependencies: "${{ row.after }}"}}',
        "id,cron,after\nok,@daily,a\ncron,61 * * * *,a\nx/y,@daily,a\nloop,@daily,b\nlost,@daily,z\nok,@daily,a\nlast,@daily,\n",
      ),
    );
    expect(ids).toEqual(["d_ok", "d_last"]);
    expect(errors).toEqual(
      matching(
        /^t\.csv:3 .*not a schedule/,
        /^t\.csv:4 .*id of a DAG/,
        /^t\.csv:5 .*itself/,
        /^t\.csv:6 .*"z"/,
        /^t\.csv:7 Dup/,
      ),
    );
  });

  test("a fault that only one row brings out of the template is that row's", async () => {
    const { ids, errors } = await compile(
      fleet("catchup: ${{ row.c }}\nschedule: '@daily'\ntasks: {a: {run: x}}", "id,c\na,no\nb,yes\n"),
    );
    expect(ids).toEqual(["d_a"]);
    expect(errors).toEqual(matching(/^t\.csv:3 "catchup" needs/));
  });

  test.each([
    ["tasks: {a: {run: 'echo ${{ row.nmae }}'}}", /^dags\.yml:3 .*Did you mean "name"/],
    ["tasks: {a: {run: x, retrys: 1}}", /^dags\.yml:3 .*"retries"/],
    ["tasks: {a: {run: x, dependencies: [b]}}", /^dags\.yml:3 .*"b"/],
  ])("the template's fault in %s is reported once, even with no rows", async (keys, cause) => {
    expect((await compile(fleet(keys, "id,name\na,x\nb,y\n"))).errors).toEqual(matching(cause));
    expect((await compile(fleet(keys, "id,name\n"))).errors).toEqual(matching(cause));
  });

  test("of rows that give one id the first stays, and a row never displaces a DAG that is written out", async () => {
    const { dags, errors } = await compile({
      "a.yml":
        "${{ row | lower }}:\n  for_each:\n    rows:\n    - x\n    - X\n    - main\n  tasks: {t: {run: x}}",
      "b.yml": "main: {tasks: {t: {run: x}}}",
    });
    expect(dags.map(({ dag }) => [dag.id, dag.fleet?.key])).toEqual([
      ["x", "x"],
      ["main", undefined],
    ]);
    expect(errors).toEqual(matching(/^a\.yml:5 .*line 4/, /^a\.yml:6 .*defined twice/));
  });

  test("a duplicate key in an inline row is that row's alone", async () => {
    const { ids } = await compile(
      "d_${{ row.id }}:\n  for_each: {rows: [{id: a}, {id: b, id: c}]}\n  tasks: {t: {run: x}}",
    );
    expect(ids).toEqual(["d_a"]);
  });

  test("the id and for_each need each other", async () => {
    const { errors } = await compile(
      "a: {for_each: {rows: [1]}, tasks: {t: {run: x}}}\nb_${{ row }}:\n  tasks: {t: {run: x}}",
    );
    expect(errors).toEqual(matching(/:1 .*id must read the row/, /:2 .*no "for_each"/));
  });

  test("a broken row is told from a removed one", async () => {
    const files = (csv) => fleet("tasks: {a: {run: x, retries: '${{ row.n }}'}}", csv);
    const before = await compile(files("id,n\na,1\nb,1\nc,1\n"));
    const after = await compile(files("id,n\na,1\nb,oops\n"));
    const file = after.dags[0].file;
    expect(before.dags.map(({ dag }) => isBroken({ dag, file }, after.failures))).toEqual([
      false,
      true,
      false,
    ]);
  });

  test("too many DAGs are refused", async () => {
    const { ids, errors } = await compile(fleet("tasks: {a: {run: x}}", "id\na\nb\nc\n"), {
      limits: { dags: 2 },
    });
    expect([ids, errors]).toEqual([[], matching(/3 DAGs, past the limit of 2 \(setting limits\.dags\)/)]);
  });
});

describe("a row is only data", () => {
  const HOSTILE = ["$SECRET", "+a", "a.output", "{{ var.value.x }}", "${{ row.id }}", "\\+a"];

  test("its text is final in arguments, tags and settings", async () => {
    const rows = HOSTILE.map((text, id) => ({
      id,
      text,
      object: { __type__: "os.system", __args__: [text] },
    }));
    const { dags, errors } = await compile(
      {
        "dags.yml": `
d_\${{ row.id }}:
  for_each: {rows: rows.json}
  render_template_as_native_obj: true
  tags: ["\${{ row.text }}"]
  tasks:
    a: {run: x}
    b: {call: m.f, owner: "\${{ row.text }}", args: {text: "\${{ row.text }}", object: "\${{ row.object }}"}}`,
        "rows.json": JSON.stringify(rows),
      },
      { env: { SECRET: "hunter2" } },
    );
    expect(errors).toEqual([]);
    expect(
      dags.map(({ dag }) => [
        dag.tags,
        dag.tasks[1].owner,
        dag.tasks[1].args.op_kwargs,
        dag.tasks[1].upstream,
      ]),
    ).toEqual(rows.map(({ text, object }) => [[text], text, { text, object }, []]));
  });

  const R = '"${{ row.c }}"';
  const CHOOSERS = [
    [`run: ${R}`, "ls"],
    ['run: "${{ row.c }} --all"', "ls"],
    ['operator: bash, bash_command: "scripts/${{ row.c }}.sh"', "a"],
    [`operator: bash, expand: {bash_command: [${R}]}`, "ls"],
    ['call: "./f.ts#${{ row.c }}"', "go"],
    [`operator: ${R}`, "empty"],
    [`operator: call, python_callable_name: go, python_callable_file: ${R}`, "f.py"],
    [`run: x, on_failure_callback: {callback: ${R}}`, "m.f"],
    [`run: x, env: {BASH_ENV: ${R}}`, "a"],
    [`run: x, cwd: ${R}`, "a"],
    [`call: m.f, args: {o: {__type__: ${R}}}`, "m.C"],
    [`call: m.f, args: {aws_conn_id: ${R}}`, "prod"],
    [`operator: my.Op, conn_id: ${R}`, "prod"],
    [`operator: my.Op, sql: ${R}`, "select 1"],
    [`operator: my.Op, success_check_lambda: ${R}`, "bool"],
    [`operator: my.Op, variables_as_arguments: [{variable: ${R}, attribute: a}]`, "v"],
  ];
  test.each(CHOOSERS)("%s takes only an enum column", async (task, value) => {
    const files = (block) => fleet(`tasks: {t: {${task}}}`, `id,c\na,${value}\n`, block);
    expect((await compile(files(""))).errors).toEqual(matching(/^dags\.yml:3 .*only enum columns/));
    expect(await compile(files(`columns: {c: {enum: [${value}]}}`))).toMatchObject({
      ids: ["d_a"],
      errors: [],
    });
  });

  test.each(["tasks", "default_args", "params", "user_defined_macros"])(
    "it cannot give the whole of %s",
    async (key) => {
      const { ids, errors } = await compile(fleet(`${key}: ${R}`, "id,c\na,{}\n", "columns: {c: json}"));
      expect([ids, errors.length]).toEqual([[], 1]);
    },
  );

  test("it cannot make a schedule an object", async () => {
    const csv = 'id,c\na,"{""__type__"": ""os.system""}"\n';
    const { errors } = await compile(
      fleet(`schedule: ${R}\ntasks: {t: {run: x}}`, csv, "columns: {c: json}"),
    );
    expect(errors).toEqual(matching(/^t\.csv:2 /));
  });

  test("it picks a file's name, but not its folder or its kind", async () => {
    const files = (path) => ({
      ...fleet(`doc_md_file_path: ${path}\ntasks: {t: {run: x}}`, "id,c\na,one\nb,../secret\n"),
      "docs/one.md": "One",
      "secret.md": "hunter2",
    });
    const named = await compile(files("docs/${{ row.c }}.md"));
    expect(named.dags.map(({ dag }) => dag.doc)).toEqual(["One"]);
    expect(named.errors).toEqual(matching(/^t\.csv:3 .*another folder/));
    expect((await compile(files("docs/${{ row.c }}"))).errors).toEqual(matching(/only enum columns/));
  });
});

test("lanes inside a fleet take their rows from its row, or from a table that it names", async () => {
  const { byId, errors } = await compile({
    ...fleet(
      `
tasks:
  a: {run: "echo \${{ row.id }} \${{ part }}", for_each: {rows: "\${{ row.parts }}", as: part, max_active: "\${{ row.n }}"}}
  b: {run: x, for_each: {rows: "parts/\${{ row.id }}.yml"}}`,
      'id,parts,n\nx,"[1, 2]",3\n',
      "columns: {parts: json}",
    ),
    "parts/x.yml": "[p, q]",
  });
  expect(errors).toEqual([]);
  expect(byId.d_x.laneGroups).toMatchObject([{ rows: [1, 2], maxActive: 3 }, { rows: ["p", "q"] }]);
});
