import { describe, expect, test } from "vitest";
import { BASH, compile, compileOne, matching, PYTHON, template, withTasks } from "./support.js";

const tasksOf = async (tasks, dagKeys, options) =>
  (await compileOne(withTasks(tasks, dagKeys), options)).tasks;
const output = (task, more) => ({ $: "output", task, ...more });

describe("what a task runs", () => {
  test("run is a command, which is always a template", async () => {
    expect((await tasksOf("t: {run: ./job.sh}")).t).toEqual({
      id: "t",
      operator: "run",
      args: { command: template("./job.sh") },
      upstream: [],
      triggerRule: "all_success",
      owner: "airflow",
      retryDelaySeconds: 300,
      priority: 1,
      poolSlots: 1,
      queue: "default",
      keepsOutput: true,
    });
  });

  test("call names a function, relative to the file that says it", async () => {
    const { tasks } = await compileOne({
      "team/dags.yml": withTasks(`
a: {call: ./f.ts#go, args: {n: 1}}
b: {call: ../lib/f.mjs}
c: {call: f.py#go, args: [1, 2]}
d: {call: pkg.mod.go, operator: branch}
e: {operator: ${PYTHON}, python_callable_name: go, python_callable_file: /opt/airflow/dags/lib/f.py}
f: {operator: ${PYTHON}, python_callable: !!python/name:pkg.go }`),
    });
    expect(tasks.a).toMatchObject({ operator: "call", taskflow: true, args: { op_kwargs: { n: 1 } } });
    expect(tasks.c.args).toEqual({ op_args: [1, 2] });
    expect(tasks.d).toMatchObject({ operator: "branch", taskflow: true });
    expect(tasks.e.taskflow).toBeUndefined();
    expect(Object.values(tasks).map(({ callable }) => callable)).toEqual([
      { runtime: "node", file: "team/f.ts", name: "go" },
      { runtime: "node", file: "lib/f.mjs", name: "default" },
      { runtime: "python", file: "team/f.py", name: "go" },
      { runtime: "python", path: "pkg.mod.go" },
      { runtime: "python", file: "lib/f.py", name: "go" },
      { runtime: "python", path: "pkg.go" },
    ]);
  });

  test("a decorator's other keys go to its function", async () => {
    const { t } = await tasksOf(`
t:
  decorator: airflow.providers.standard.decorators.sensor.sensor_task
  python_callable: m.f
  retries: 2
  timeout: 2m
  table: users
  start_date: "{{ ds }}"
  args: {owner: me}`);
    expect(t).toMatchObject({ operator: "sensor", retries: 2, owner: "airflow" });
    expect(t.args).toEqual({
      timeout: 120,
      op_kwargs: { table: "users", start_date: template("{{ ds }}"), owner: "me" },
    });
  });

  test("an operator that is not ours keeps its arguments, and is offered the defaults", async () => {
    const { t } = await tasksOf(
      "t: {operator: my.ops.Bake, bread: rye, args: [x], day: '{{ ds }}', execution_delta_secs: 90}",
      "default_args: {aws_conn_id: main, retries: 1}",
    );
    expect(t).toMatchObject({ operator: "my.ops.Bake", retries: 1, defaultArgs: { aws_conn_id: "main" } });
    expect(t.args).toEqual({
      bread: "rye",
      args: ["x"],
      day: template("{{ ds }}"),
      execution_delta: { $: "timedelta", v: [0, 90, 0] },
    });
  });

  test.each([
    ["t: {comand: x}", /needs run, call, operator or decorator/],
    ["t: {operator: bsah, bash_command: x}", /Did you mean "bash"/],
    ["t: {operator: BashOperator, bash_command: x}", /Did you mean "bash"/],
    ["t: {operator: airflow.operators.bash.Shell}", /Did you mean .*BashOperator/],
    ["t: {operator: airflow.operators.bsh.BashOperator}", /Did you mean .*bash\.BashOperator/],
    ["t: {decorator: airflow.sdk.tsak, python_callable: m.f}", /Did you mean "airflow.sdk.task"/],
    [`t: {operator: ${BASH}}`, /needs "bash_command"/],
    [`t: {operator: ${PYTHON}}`, /needs a function/],
    [`t: {operator: ${PYTHON}, python_callable_name: f}`, /needs "python_callable_file"/],
    ["t: {call: tasks.py}", /must be a function/],
    ["t: {call: m.f, run: x}", /no command to run/],
    ["t: {run: x, args: {a: 1}}", /are for a function/],
    ["t: {run: [a, b]}", /must be text, not a list/],
    ["t: {run: x, retrys: 1}", /Did you mean "retries"/],
    ["t: {run: x, evn: {}}", /Did you mean "env"/],
    ["t: {run: x, retries: -1}", /0 or more/],
    ["t: {run: x, retry_delay: 12:30}", /hours or minutes/],
    ["t: {run: x, execution_timeout: 0}", /longer than zero/],
    ["t: {run: x, trigger_rule: all_dnoe}", /Did you mean "all_done"/],
    ["t: {run: x, rate_limit: 5/fortnight}", /a rate such as/],
    ["t: {run: x, retry_delay: 1, retry_delay_sec: 2}", /are the same key/],
    ["t: {call: m.f, args: {a: NO}}", /Bare NO/],
    ["t: {call: m.f, args: {a: 1}, op_kwargs: {a: 2}}", /gets "a" twice/],
    ["t: {call: m.f, args: {a: 1}, stream: [a]}", /whole \+task/],
    ["t: {call: m.f, expand: {a: text}}", /must be a list, a mapping or a task's result/],
    ["t: {call: m.f, args: {a: 1}, expand: {a: [1]}}", /both mapped and given/],
    [`t: {operator: ${BASH}, bash_command: x, expand: {evn: [{}]}}`, /no argument "evn"/],
    ["my task: {run: x}", /cannot be the id of a task/],
  ])("%s is an error", async (task, cause) => {
    const { errors, ids } = await compile(withTasks(task));
    expect(errors).toEqual(matching(new RegExp(`^dags.yml:3 .*${cause.source}`)));
    expect(ids).toEqual([]);
  });

  test("what is ignored, or may be a slip, gets a warning", async () => {
    const { warnings, tasks } = await compileOne(
      withTasks(`
a: {call: m.f, symbol: X, email: [a@example.com], email_on_retry: false, task_display_name: A}
b: {decorator: airflow.sdk.task, python_callable: m.f, dependancies: [a], param: 1}
c: {run: "echo {{ ds "}
d: {operator: bash, bash_command: bash job.sh}`),
    );
    expect(warnings).toEqual(
      matching(
        /"symbol" .* ignored/,
        /"email" has no effect/,
        /Did you mean "dependencies"/,
        /:5 This template will fail/,
        /:6 .*ends in \.sh/,
      ),
    );
    expect(tasks.a.airflowOnly.email).toEqual(["a@example.com"]);
  });
});

describe("arguments", () => {
  test("only text that needs rendering becomes a template, and no variable's value is stored", async () => {
    const { t } = await tasksOf(
      `t: {call: m.f, args: {plain: a, jinja: "{{ ds }}", line: "a\\n", secret: "x$TOKEN", price: "$5", 1: one}}`,
      "",
      { env: { TOKEN: "hunter2" } },
    );
    expect(Object.fromEntries(t.args.op_kwargs.v)).toEqual({
      plain: "a",
      jinja: template("{{ ds }}"),
      line: template("a\n"),
      secret: template("x$TOKEN"),
      price: "$5",
      1: "one",
    });
  });

  test("with native rendering every string of the author's is a template", async () => {
    const { t } = await tasksOf(
      "t: {call: m.f, args: {a: '42', b: 42}}",
      "render_template_as_native_obj: true",
    );
    expect(t.args.op_kwargs).toEqual({ a: template("42"), b: 42 });
  });

  test("references work forwards, in lists and by full id, and add their edges", async () => {
    const { t } = await tasksOf(
      `
t:
  call: m.f
  args: {a: +a, b: [g.b.output], c: "+a['k']", d: \\+a, e: "+4712345678", f: report.output, g: XcomArg(a)}
  stream: a
a: {run: x}
b: {run: +a, task_group_name: g}`,
      "task_groups: {g: {}}",
    );
    expect(t.args.op_kwargs).toEqual({
      a: output("a", { stream: true }),
      b: [output("g.b")],
      c: output("a", { key: "k" }),
      d: "+a",
      e: "+4712345678",
      f: "report.output",
      g: output("a"),
    });
    expect(t.upstream).toEqual(["a", "g.b"]);
  });

  test("a +name that is no task is an error", async () => {
    const { errors } = await compile(withTasks("fetch: {run: x}\nt: {call: m.f, args: {a: +fecth}}"));
    expect(errors).toEqual(matching(/:4 \+fecth names no task\. Did you mean "fetch"/));
  });

  test("known objects are data, and others are left for the task to build", async () => {
    const { t } = await tasksOf(`
t:
  call: m.f
  args:
    delta: {__type__: datetime.timedelta, hours: -1}
    day: {__type__: datetime.date, __args__: [2025, 1, 2]}
    list: {__type__: builtins.list, items: [1]}
    joined: {__join__: [a, 1, true, null, "{{ ds }}"]}
    other: {__type__: os.system, __args__: [ls]}`);
    expect(t.args.op_kwargs).toEqual({
      delta: { $: "timedelta", v: [-1, 82_800, 0] },
      day: { $: "date", v: "2025-01-02" },
      list: [1],
      joined: template("a1TrueNone{{ ds }}"),
      other: { $: "object", type: "os.system", args: ["ls"], kwargs: {} },
    });
  });

  test("a mapping of the user's cannot pass for a tagged one", async () => {
    const { t } = await tasksOf("t: {call: m.f, args: {a: {$: template, source: x}, __proto__: 1}}");
    expect(t.args.op_kwargs.v.map(([key, value]) => [key, value.$])).toEqual([
      ["a", "dict"],
      ["__proto__", undefined],
    ]);
  });

  test("an operator's partial holds more keys, and its expand is read by parameter", async () => {
    const { t } = await tasksOf(`
t:
  operator: ${BASH}
  partial: {retries: 1, cwd: /tmp}
  expand: {bash_command: [a, b]}
  map_index_template: "{{ task.bash_command }}"`);
    expect(t).toMatchObject({ retries: 1, args: { cwd: "/tmp" } });
    expect(t.expansion).toEqual({
      kind: "product",
      inputs: [["bash_command", [template("a"), template("b")]]],
      label: "{{ task.bash_command }}",
    });
  });

  test("a variable stands in for an argument, which stays when it is not set", async () => {
    const { t } = await tasksOf(
      `t: {operator: ${BASH}, bash_command: x, variables_as_arguments: [{variable: v, attribute: bash_command}]}`,
    );
    expect(t.args.bash_command).toEqual({ $: "variable", name: "v", otherwise: template("x") });
  });
});

describe("settings", () => {
  test("each is read as the type that it wants, in any letter case", async () => {
    const { t } = await tasksOf(
      `
t:
  run: 010
  Owner: NO
  retries: $N
  retry_delay: 2 hours
  max_retry_delay: {__type__: datetime.timedelta, days: 1}
  execution_timeout_secs: 010
  retry_exponential_backoff: "true"
  trigger_rule: none_failed_or_skipped
  pool: 12:30
  rate_limit: 5/s
  wait_for_downstream: ON`,
      "",
      { env: { N: "3" } },
    );
    expect(t).toMatchObject({
      args: { command: template("010") },
      owner: "NO",
      retries: 3,
      retryDelaySeconds: 7200,
      maxRetryDelaySeconds: 86_400,
      timeoutSeconds: 10,
      exponentialBackoff: true,
      triggerRule: "none_failed_min_one_success",
      pool: "12:30",
      rateLimit: "5/s",
      dependsOnPast: true,
    });
  });

  test("the nearest default_args win, null resets, and an operator takes only its own arguments", async () => {
    const tasks = await tasksOf(
      "a: {run: x, task_group_name: inner}\nb: {call: m.f, owner: null, retries: 0}",
      `
default_args: {owner: dag, retries: 1, queue: q, cwd: /tmp}
task_groups:
  inner: {parent_group_name: outer, default_args: {retries: 3}}
  outer: {default_args: {retries: 2, owner: outer}}`,
    );
    expect(tasks["outer.inner.a"]).toMatchObject({
      owner: "outer",
      retries: 3,
      queue: "q",
      args: { cwd: "/tmp" },
    });
    expect(tasks.b).toMatchObject({ owner: "airflow", retries: 0 });
    expect(tasks.b.args).toEqual({});
  });

  test("default_args that nothing takes are reported", async () => {
    const { errors, warnings } = await compile(
      withTasks("t: {run: x}", "default_args: {retrys: 1, catchup: true, colour: red}"),
    );
    expect(errors).toEqual(matching(/Did you mean "retries"/));
    expect(warnings).toEqual(matching(/"catchup" has no effect/, /"colour" is not a key/));
  });

  test("callbacks in every form", async () => {
    const { t } = await tasksOf(
      `
t:
  run: x
  on_retry_callback: null
  on_failure_callback: [m.a, {callback: m.b, text: "{{ ds }}"}]
  on_success_callback_name: c
  on_success_callback_file: hooks.py`,
      "default_args: {on_retry_callback: m.r, on_skipped_callback: ./hooks.ts#s}",
    );
    expect(t.callbacks).toEqual({
      success: [{ callable: { runtime: "python", file: "hooks.py", name: "c" } }],
      failure: [
        { callable: { runtime: "python", path: "m.a" } },
        { callable: { runtime: "python", path: "m.b" }, args: { text: template("{{ ds }}") } },
      ],
      skipped: [{ callable: { runtime: "node", file: "hooks.ts", name: "s" } }],
    });
  });
});
