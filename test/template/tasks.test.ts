import { describe, expect, test } from "vitest";
import { renderLabel, renderValue } from "../../src/template/index.js";
import { attempt, DAY, LOGICAL_DATE, scopeOf, taskNamed, template, value } from "./scope.js";

describe("$VAR", () => {
  const env = { BUCKET: "b-{{ ds }}-$OTHER", OTHER: "other", EMPTY: "" };

  test("is filled into the author's text once, and unset names stay", () => {
    expect(value("$BUCKET/${OTHER}x/$EMPTY/$UNSET/$constructor/$5", { env })).toBe(
      "b-{{ ds }}-$OTHER/otherx//$UNSET/$constructor/$5",
    );
    expect(value("{{ '$OTHER' | upper }} {{ '$' }}OTHER", { env })).toBe("OTHER $OTHER");
  });

  test("is never filled into a value", () => {
    const given = { env, rows: { row: "$OTHER" }, conf: { a: "$OTHER" }, params: { b: "$OTHER" } };
    expect(value("${{ row }} {{ row }} {{ params.a }} {{ params.b }} $${{ 'OTHER' }}", given)).toBe(
      "$OTHER ".repeat(5).trim(),
    );
  });

  test("is filled in where Jinja is off, and in a param's default", () => {
    const unrendered = template("{{ a }} $OTHER\n", { jinja: false });
    expect(renderValue(unrendered, scopeOf({ env }))).toBe("{{ a }} other\n");
    expect(value("{{ params.a }}", { env, params: { a: unrendered } })).toBe("{{ a }} other\n");
  });
});

describe("rows", () => {
  const fleet = { template: "t", key: "k", as: "client", row: { id: 7 } };

  test("the fleet's row and the lanes' rows are seen by both kinds of tag", () => {
    expect(
      value("${{ client.id }} {{ client.id }} ${{ row }} {{ row ~ ds }}", {
        dag: { fleet },
        rows: { row: "a" },
      }),
    ).toBe("7 7 a a2026-03-15");
  });

  test("a whole ${{ }} keeps its type, and a row's text is not read as a literal", () => {
    const given = { rows: { row: { n: 42, text: "42" } }, templates: { native: true } };
    expect(value("${{ row.n }}", { rows: given.rows })).toBe(42);
    expect(value("${{ row.text }}", given)).toBe("42");
    expect(value("[${{ row.text }}]", given)).toBe("[42]");
  });

  test("${{ }} does not see what Jinja sets", () => {
    expect(value("{% set row = 1 %}${{ row }}{{ row }}", { rows: { row: "a" } })).toBe("a1");
  });
});

describe("Airflow 2's names", () => {
  const source =
    "{{ execution_date }} {{ prev_ds }} {{ next_ds_nodash }} {{ yesterday_ds }} {{ tomorrow_ds }} {{ ti.execution_date | ds }}";
  const given = {
    templates: { airflow2Names: true },
    lookups: { previousLogicalDate: () => LOGICAL_DATE - 7 * DAY },
  };

  test("follow the schedule", () => {
    expect(value(source, given)).toBe(
      "2026-03-15 00:00:00+00:00 2026-03-08 20260316 2026-03-14 2026-03-16 2026-03-15",
    );
    expect(value("{{ prev_ds }} {{ next_ds }}", { ...given, run: { type: "manual" } })).toBe(
      "2026-03-15 2026-03-15",
    );
  });

  test("are otherwise an error that names the replacement", () => {
    expect(() => value(source)).toThrow("Airflow 3 removed it. Use logical_date.");
  });
});

describe("lookups", () => {
  test("nothing is looked up or converted until it is read", () => {
    const refuse = () => expect.unreachable();
    const given = {
      lookups: { output: refuse, variable: refuse },
      params: { a: 1, b: { $: "variable", name: "b" } },
    };
    expect(value("{{ params.a }}{{ var.value.b if false }}", given)).toBe("1");
  });

  test("what a lookup throws passes through untouched, and the next render works", () => {
    for (const pending of [{ pending: true }, new RangeError("the worker's own")]) {
      let isReady = false;
      const variable = () => {
        if (!isReady) throw pending;
        return "[1]";
      };
      const scope = scopeOf({ lookups: { variable }, files: { a: "{{ var.json.a | default(0) }}" } });
      const arg = template("{% for i in [1] %}{% include 'a' %}{% endfor %}");
      expect(() => renderValue(arg, scope)).toThrow(expect.toSatisfy((thrown) => thrown === pending));
      isReady = true;
      expect(renderValue(arg, scope)).toBe("[1]");
    }
  });

  test("a variable that is not set is undefined", () => {
    expect(
      value("{{ var.value.get('a', 'x') }}{{ var.json.get('a', {}) }}{{ var.value.a | default('y') }}"),
    ).toBe("x{}y");
    expect(() => value("{{ var.value.a }}")).toThrow('The variable "a" is not set.');
  });

  test("from outside its lanes a task gives its lanes' results, and from inside its own", () => {
    const laneGroups = [{ id: "g" }];
    const source = "{{ ti.xcom_pull(['g.up']) }}";
    const up = taskNamed("g.up", { inLanes: "g" });
    const outputs = { "g.up": [1, 2] };
    expect(value(source, { outputs, dag: { laneGroups, tasks: [taskNamed("report"), up] } })).toBe("[1, 2]");
    expect(
      value(source, { outputs, dag: { laneGroups, tasks: [taskNamed("g.down", { inLanes: "g" }), up] } }),
    ).toBe("[[1, 2]]");
  });
});

test("task shows its arguments, each rendered when it is read", () => {
  const op_kwargs = {
    day: template("{{ ds }}"),
    up: { $: "output", task: "up", key: "a" },
    self: template("<{{ task.op_kwargs.self | length }}>"),
  };
  expect(value("{{ task.op_kwargs }}", { args: { op_kwargs }, outputs: { up: { a: 1 } } })).toBe(
    "{'day': '2026-03-15', 'up': 1, 'self': '<36>'}",
  );
});

test("a change to a value lasts for one render only", () => {
  const scope = scopeOf({ params: { list: [1] } });
  const arg = template("{% do params.list.append(2) %}{{ params.list }}");
  expect([renderValue(arg, scope), renderValue(arg, scope)]).toEqual(["[1, 2]", "[1, 2]"]);
});

test("names that a task added are seen", () => {
  expect(value("{{ my_label }}", { added: { my_label: "a" } })).toBe("a");
});

test.each([
  ["a {{ dss }}", '"dss" is undefined. Did you mean "ds"?', 5],
  ["{{ params.nmae | upper }}", 'There is no key "nmae". Did you mean "name"?', 10],
  ["{{ ds | uper }}", 'There is no filter "uper". Did you mean "upper"?', 8],
  ["{{ logical_date.strftme('') }}", 'Did you mean "strftime"?', 16],
  ["{{ macros.timedelta(day=1) }}", 'timedelta() has no argument "day". Did you mean "days"?', 10],
  ["{{ ds + 1 }}", "Cannot use + on str and int. Turn text into a number", 6],
  ["{{ ds.upper }}", "Call it: upper()", 0],
  ["{{ logical_date.format('%Y') }}", "use strftime()", 16],
  ["{{ inlet_events }}", "does not provide it", 3],
  ["{{ shift(ds) }}", "only plain data", 3],
  ["{{ ti.xcom_pull('a', dag_id='other') }}", "only the outputs of this run", 6],
  ["a {% include 'outer' %}", 'inner:2: "b" is undefined.', 2],
])("%s says what is wrong, and where", (source, message, offset) => {
  const macros = { shift: { $: "callable", callable: { runtime: "python", path: "dates.shift" } } };
  const given = {
    params: { name: "a" },
    templates: { macros },
    files: { outer: "{% include 'inner' %}", inner: "\n{{ b }}" },
  };
  expect(attempt(() => value(source, given))).toMatchObject({
    message: expect.stringContaining(message),
    offset,
  });
});

describe("renderLabel", () => {
  const mapped = {
    item: { op_kwargs: { table: "users", day: template("{{ ds }}") } },
    args: {},
    mapIndex: 3,
  };

  test("reads the item, the task's own arguments, the index and the rows", () => {
    expect(renderLabel("{{ task.op_kwargs['table'] }}", mapped)).toBe("users");
    const args = { op_kwargs: { schema: "s", up: { $: "output", task: "up" } } };
    const taskflow = { item: { table: "t" }, args, taskflow: true, mapIndex: 3, rows: { row: "r" } };
    expect(
      renderLabel(
        "{{ task.op_kwargs.schema }}.{{ ti.task.op_kwargs.table }} {{ ti.map_index }} ${{ row }}",
        taskflow,
      ),
    ).toBe("s.t 3 r");
  });

  test.each([
    "{{ ds }}",
    "{{ set_by_task | default('x') }}",
    "{{ task.op_kwargs.day }}",
    "{{ ti.try_number is defined }}",
    "$HOME",
    "{{ broken",
  ])("leaves %s to the worker", (source) => {
    expect(renderLabel(source, mapped)).toBeUndefined();
  });
});
