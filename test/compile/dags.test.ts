import { describe, expect, test } from "vitest";
import { BASH, compile, compileOne, EMPTY, matching, PYTHON, template, withTasks } from "./support.js";

const TASK = `t: {operator: ${EMPTY}}`;
const dagOf = async (keys, options) => (await compileOne(withTasks(TASK, keys), options)).dag;
const cron = (expression, more) => ({
  kind: "cron",
  expressions: [expression],
  timezone: "UTC",
  dataIntervals: false,
  ...more,
});
const asset = (uri) => `{__type__: airflow.sdk.Asset, uri: ${uri}}`;

test("a DAG's defaults", async () => {
  expect(await dagOf("")).toMatchObject({
    schedule: { kind: "manual" },
    timezone: "UTC",
    catchup: false,
    startsPaused: true,
    maxActiveRuns: 16,
    maxActiveTasks: 16,
    templates: { native: false, airflow2Names: false, searchPath: ["."] },
  });
});

describe("schedules", () => {
  test.each([
    ["schedule: ' None '", { kind: "manual" }],
    ["schedule: '@once'", { kind: "once" }],
    ["schedule: 0 6 * * *\ntimezone: Asia/Kolkata", cron("0 6 * * *", { timezone: "Asia/Kolkata" })],
    ["schedule_interval: '@daily'", cron("@daily", { dataIntervals: true })],
    ["schedule_interval: null\nschedule: '@daily'", cron("@daily")],
    ["schedule: 90m", { kind: "delta", every: { seconds: 5400 }, dataIntervals: false }],
    [
      "schedule: {__type__: dateutil.relativedelta.relativedelta, years: 1, weeks: 1}",
      { kind: "delta", every: { months: 12, days: 7 }, dataIntervals: false },
    ],
    [
      "timetable: {callable: airflow.timetables.trigger.CronTriggerTimetable, params: {cron: 0 1 * * 3, timezone: Europe/Oslo}}",
      cron("0 1 * * 3", { timezone: "Europe/Oslo" }),
    ],
    [
      "schedule: {__type__: airflow.timetables.events.EventsTimetable, event_dates: [2026-01-01 06:00]}",
      { kind: "events", times: ["2026-01-01T06:00:00.000Z"] },
    ],
    ["schedule: {__type__: my.Workdays}", { kind: "custom", type: "my.Workdays" }],
    ["schedule: [s3://a, s3://b]", { kind: "assets", condition: { all: ["s3://a", "s3://b"] } }],
    [
      `schedule: {__or__: [${asset("a")}, {__and__: [${asset("b")}, c]}]}`,
      { kind: "assets", condition: { any: ["a", { all: ["b", "c"] }] } },
    ],
    ["schedule: !or [a, b]", { kind: "assets", condition: { any: ["a", "b"] } }],
    [
      "schedule: {datasets: a | b & (c | d), timetable: '@daily'}",
      {
        kind: "assets",
        condition: { any: ["a", { all: ["b", { any: ["c", "d"] }] }] },
        time: cron("@daily"),
      },
    ],
  ])("%s", async (keys, schedule) => {
    expect((await dagOf(keys)).schedule).toEqual(schedule);
  });

  test("Airflow's setting turns data intervals on", async () => {
    const env = { AIRFLOW__SCHEDULER__CREATE_CRON_DATA_INTERVALS: "True" };
    expect((await dagOf("schedule: '@daily'", { env })).schedule.dataIntervals).toBe(true);
  });

  test("a file of datasets gives their URIs, and is no DAG", async () => {
    const { dag } = await compileOne({
      "dags.yml": withTasks(TASK, "schedule: {file: sets.yml, datasets: [a]}"),
      "sets.yml": "datasets: [{name: a, uri: s3://a}]",
    });
    expect(dag.schedule).toEqual({ kind: "assets", condition: "s3://a" });
  });
});

test.each([
  ["start_date: 2025-06-01\ntimezone: Europe/Oslo", "2025-05-31T22:00:00.000Z"],
  ["default_args: {start_date: 2025-06-01}\ntimezone: Europe/Oslo", "2025-05-31T22:00:00.000Z"],
  ["start_date: 2025-06-01T10:00:00+05:00", "2025-06-01T05:00:00.000Z"],
  ["start_date: 2025-6-1 7:30:00.5", "2025-06-01T07:30:00.500Z"],
  ["start_date: 1 Jun 2025", "2025-06-01T00:00:00.000Z"],
  [
    "start_date: {__type__: pendulum.datetime, __args__: [2025, 6, 1], tz: Asia/Tokyo}",
    "2025-05-31T15:00:00.000Z",
  ],
  ["start_date: 1 week", { secondsBeforeMidnight: 604_800 }],
])("%j starts then", async (keys, startDate) => {
  const dag = await dagOf(keys);
  expect([dag.startDate, dag.tasks[0].startDate]).toEqual([startDate, undefined]);
});

test.each([
  ["schedule: 0 0 30 2 *", /can never fire/],
  ["schedule: ''", /is empty/],
  ["schedule: 5", /needs a unit/],
  ["schedule: ['0 1 * * *', '0 2 * * *']", /holds assets/],
  ["schedule: {datasets: a & (b}", /not a condition/],
  ["schedule: {__type__: datetime.timedelta, minute: 5}", /takes no "minute"/],
  ["schedule: '@daily'\ncatchup: true", /needs a "start_date"/],
  ["schedule: '@daily'\nschedule_interval: '@hourly'", /the same key/],
  ["timezone: Europe/Olso", /Did you mean "Europe\/Oslo"/],
  ["timezone: local", /no time zone/],
  ["start_date: 01/02/2025", /day first or month first/],
  ["start_date: 2025-02-30", /not a day of the calendar/],
  ["catchup: maybe", /true or false/],
  ["maxActiveRuns: 1", /Did you mean "max_active_runs"/],
  ["doc_md_file_path: none.md", /does not exist/],
])("%j is an error", async (keys, cause) => {
  expect((await compile(withTasks(TASK, keys))).errors[0]).toMatch(cause);
});

test("params, macros and docs", async () => {
  const { dag } = await compileOne({
    "dags.yml": withTasks(
      TASK,
      `
params:
  plain: {type: integer}
  token: $TOKEN
  typed: {__type__: airflow.sdk.Param, default: 5, description: How many, minimum: 1}
  needed: {__type__: airflow.sdk.Param, type: string}
user_defined_macros: {add: m.add, nested: {n: 1}}
doc_md: overridden
doc_md_file_path: doc.md`,
    ),
    "doc.md": "# Doc",
  });
  expect(dag.params).toEqual([
    { name: "plain", default: { type: "integer" } },
    { name: "token", default: template("$TOKEN", { jinja: false }) },
    { name: "typed", default: 5, description: "How many", schema: { minimum: 1 } },
    { name: "needed", schema: { type: "string" } },
  ]);
  expect(dag.templates.macros).toEqual({
    add: { $: "callable", callable: { runtime: "python", path: "m.add" } },
    nested: { n: 1 },
  });
  expect(dag.doc).toBe("# Doc");
});

test("a key that is ignored gets a warning, unless it is cosmetic", async () => {
  const { warnings } = await compileOne(
    withTasks(TASK, "retries: 1\naccess_control: {a: [b]}\norientation: LR\nvars: {}"),
  );
  expect(warnings).toEqual(
    matching(/"retries" is not a key of a DAG/, /"access_control" has no effect/, /"vars"/),
  );
});

describe("where dag-factory would differ", () => {
  const taskflow = (more) => `{decorator: airflow.sdk.task, python_callable: m.f, ${more}}`;
  test.each([
    [TASK, "dagrun_timeout: 60", /cannot read 60/],
    [TASK, "default_args: {retry_delay: 5m}", /cannot read 5m/],
    [TASK, "default_args: {owner: NO}", /reads it as false/],
    [TASK, "default_args: {retries: 010}", /octal/],
    [TASK, "Catchup: false", /only as "catchup"/],
    [TASK, "tags: one", /only a list/],
    [TASK, "fail_fast: true", /ignores it/],
    [TASK, "timezone: Europe/Oslo\ndefault_args: {start_date: 2025-01-01}", /beside the "start_date"/],
    [TASK, "start_date: 2025-01-01T00:00:00+05:00", /offset is honoured/],
    [`a: ${taskflow("x: +b")}\nb: ${taskflow("")}`, "", /earlier in the file/],
    [`${TASK}\nb: ${taskflow("x: +t")}`, "", /between an operator and a decorator/],
    [
      `${TASK}\nb: {operator: ${PYTHON}, python_callable: m.f, op_args: [t.output]}`,
      "",
      /passes it on as text/,
    ],
    [`a: ${taskflow("x: 1, expand: {y: [1]}")}`, "", /only what is under "partial"/],
    [`a: {operator: ${BASH}, bash_command: "ls {{ dag_run.conf.flags }}"}`, "", /pastes it in as code/],
    [
      `a: {decorator: airflow.decorators.branch_task, python_callable: m.f}\nb: ${taskflow("expand: {y: [1]}, dependencies: [a]")}`,
      "",
      /runs it anyway/,
    ],
    [`a: ${taskflow("x: $PORT")}`, "", /always text here/],
    [`a: {operator: ${BASH}, bash_command: echo $PORT}`, "", /left to the shell/],
  ])("%j with %j warns, unless the DAG is dagfleet's alone", async (tasks, keys, difference) => {
    const env = { PORT: "80" };
    expect((await compileOne(withTasks(tasks, keys), { env })).differences).toEqual(matching(difference));
    expect((await compileOne(withTasks(`${tasks}\nz: {run: x}`, keys), { env })).differences).toEqual([]);
  });
});
