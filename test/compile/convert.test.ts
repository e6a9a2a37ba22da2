import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { convertProject, saveConversion } from "../../src/compile/convert/index.js";
import { cliProject } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";

async function convertIn(folder, options) {
  const { conversions, diagnostics } = await convertProject({
    dags: folder,
    within: folder,
    env: {},
    ...options,
  });
  conversions.forEach(saveConversion);
  return diagnostics.map(({ line, message }) => `${line}: ${message}`);
}

async function converted(text, options, others = {}) {
  const folder = scratchFolder({ "a.yml": text, ...others });
  const notes = await convertIn(folder, options);
  return { text: readFileSync(join(folder, "a.yml"), "utf8"), notes };
}

const OLD = `# A file from 2020.
x-common: &common
  retry_delay_sec: 5   # keep me
  execution_timeout_secs: &minute 60

default:
  "concurrency": 3
  default_args:
    <<: *common
    provide_context: true

nightly:
  schedule_interval: 0 1,2 * * *  # twice
  timezone: Europe/Oslo
  dagrun_timeout_sec: *minute
  description: !join [a, b]
  params: { concurrency: 1, retry_delay_sec: 2 }
  tasks:
    one:
      operator: 'airflow.operators.bash_operator.BashOperator'
      bash_command: echo {{ ds }} schedule_interval
      trigger_rule: none_failed_or_skipped
    two: { operator: airflow.operators.dummy.DummyOperator, execution_timeout_secs: 5 }

often:
  schedule_interval:
    __type__: datetime.timedelta
    # four a day
    hours: 6

weekly:
  timetable:
    callable: airflow.timetables.trigger.CronTriggerTimetable
    params:
      cron: "0 1 * * 3"
      timezone: UTC
  tasks:
    - task_id: wait
      operator: airflow.sensors.external_task_sensor.ExternalTaskSensor
      external_dag_id: nightly
      execution_delta_secs: 300

on_data:
  schedule:
    datasets:
      or:
        - s3://a
        - !and [s3://b, s3://c]
`;

const NEW = `# A file from 2020.
x-common: &common
  retry_delay: 5   # keep me
  execution_timeout:
    __type__: datetime.timedelta
    seconds: &minute 60

default:
  "max_active_tasks": 3
  default_args:
    <<: *common

nightly:
  schedule:
    __type__: airflow.timetables.interval.CronDataIntervalTimetable
    timezone: Europe/Oslo
    cron: 0 1,2 * * *  # twice
  timezone: Europe/Oslo
  dagrun_timeout:
    __type__: datetime.timedelta
    seconds: *minute
  description:
    __join__: [a, b]
  params: { concurrency: 1, retry_delay_sec: 2 }
  tasks:
    one:
      operator: 'airflow.providers.standard.operators.bash.BashOperator'
      bash_command: echo {{ ds }} schedule_interval
      trigger_rule: none_failed_min_one_success
    two: { operator: airflow.providers.standard.operators.empty.EmptyOperator, execution_timeout: { __type__: datetime.timedelta, seconds: 5 } }

often:
  schedule:
    __type__: airflow.timetables.interval.DeltaDataIntervalTimetable
    delta:
      __type__: datetime.timedelta
      # four a day
      hours: 6

weekly:
  schedule:
    __type__: airflow.timetables.trigger.CronTriggerTimetable
    cron: "0 1 * * 3"
    timezone: UTC
  tasks:
    - task_id: wait
      operator: airflow.providers.standard.sensors.external_task.ExternalTaskSensor
      external_dag_id: nightly
      execution_delta: 300 seconds

on_data:
  schedule:
    datasets:
      __or__:
        - s3://a
        - __and__: [s3://b, s3://c]
`;

test("old spellings are rewritten, and nothing else is touched", async () => {
  expect(await converted(OLD)).toEqual({ text: NEW, notes: [] });
  expect(await converted(NEW)).toEqual({ text: NEW, notes: [] });
});

test.each([
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["a byte order mark", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["big-endian UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  [
    "a bracket that only PyYAML takes",
    (text) => Buffer.from(`first:\n  tags: [\n    😀\n]\n  schedule: null\n${text}`),
  ],
])("a file with %s stays so", async (_, save) => {
  const folder = scratchFolder({ "a.yml": save(OLD) });
  await convertIn(folder);
  expect(readFileSync(join(folder, "a.yml")).equals(save(NEW))).toBe(true);
});

test("a file keeps its mode, and a link stays a link", async () => {
  const folder = scratchFolder({ "elsewhere/a.yml": OLD, "dags/note.txt": "" });
  const [real, link] = [join(folder, "elsewhere/a.yml"), join(folder, "dags/a.yml")];
  chmodSync(real, 0o640);
  symlinkSync(real, link);
  await convertIn(join(folder, "dags"));
  expect([readFileSync(real, "utf8"), statSync(real).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual(
    [NEW, 0o640, true],
  );
});

const scheduled = (task) => `a:\n  schedule_interval: "@daily"\n  tasks:\n    t: { ${task} }\n`;

test.each([
  ["a template", 'run: "echo {{ yesterday_ds }}"', /a uses yesterday_ds/, false],
  ["a command", "run: echo $AIRFLOW_CTX_EXECUTION_DATE", /a uses AIRFLOW_CTX_EXECUTION_DATE/, false],
  ["a Python function", "call: tasks.load", /tasks.load in a may read/, true],
  ["a template file", "operator: bash, bash_command: load.sh", /the script of t in a may read/, true],
  ["another operator", "operator: mine.Operator", /mine.Operator in a may read/, true],
])("schedule_interval stays where %s may need Airflow 2's names", async (_, task, reason, canVouch) => {
  const text = scheduled(task);
  expect(await converted(text)).toEqual({ text, notes: [expect.stringMatching(reason)] });
  expect((await converted(text, { airflow3Names: true })).text.includes("CronDataIntervalTimetable")).toBe(
    canVouch,
  );
});

test.each([
  [
    "DAGs in two zones share it",
    'default: { schedule_interval: "@daily" }\na: { timezone: UTC }\nb: { timezone: Asia/Tokyo }',
    /^1: .*different time zones/,
  ],
  [
    "both spellings are given",
    "a:\n  concurrency: 1\n  max_active_tasks: 2",
    /^2: .*"max_active_tasks" is given beside it/,
  ],
  [
    "an anchor makes it an argument too",
    "a:\n  default_args: &shared\n    task_concurrency: 1\n  tasks:\n    t: { call: m.f, args: *shared }",
    /^3: .*would not compile as it does now/,
  ],
  ["the file has an error", "a:\n  concurrency: 1\n  catchup: perhaps", /^3: .*catchup/],
])("a spelling stays, with the reason, when %s", async (_, text, note) => {
  expect(await converted(text)).toEqual({ text, notes: [expect.stringMatching(note)] });
});

test("one spelling that cannot be rewritten holds up no other", async () => {
  const text =
    "a:\n  concurrency: 1\n  default_args: &x { task_concurrency: 1 }\n  params: { p: *x }\n  fail_stop: true";
  expect((await converted(text)).text).toBe(
    text.replace("  concurrency", "  max_active_tasks").replace("fail_stop", "fail_fast"),
  );
});

test("a defaults file is judged by the DAGs that read it", async () => {
  const defaults = 'schedule_interval: "@daily"\ndefault_args: { retry_delay_sec: 5 }\n';
  const folder = scratchFolder({
    "defaults.yml": defaults,
    "sub/a.yml": 'a: { tasks: { t: { run: "echo {{ next_ds }}" } } }',
  });
  expect(await convertIn(folder)).toEqual([expect.stringContaining("a uses next_ds")]);
  expect(readFileSync(join(folder, "defaults.yml"), "utf8")).toBe(defaults.replace("_sec", ""));
});

test("an old DAG with no schedule is pointed out, since nothing else will show its age", async () => {
  expect((await converted("a:\n  dagrun_timeout_sec: 5")).notes).toEqual([
    expect.stringContaining("on Airflow 2 it ran daily"),
  ]);
});

test("the command prints a patch, and writes only when asked and only where", async () => {
  const text = "b:\n  schedule: null\n  concurrency: 2\n";
  const project = cliProject({ "dags/a.yml": OLD, "dags/b.yml": text });
  const { status, stdout } = await project.run("convert", "dags/b.yml");
  expect([status, stdout]).toEqual([
    0,
    "--- a/dags/b.yml\n+++ b/dags/b.yml\n@@ -1,3 +1,3 @@\n b:\n   schedule: null\n-  concurrency: 2\n+  max_active_tasks: 2\n",
  ]);
  await project.run("convert", "dags/a.yml", "--write");
  expect([project.read("dags/a.yml"), project.read("dags/b.yml")]).toEqual([NEW, text]);
});
