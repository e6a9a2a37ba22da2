import { expect, test } from "vitest";
import { cliProject } from "../support/cli.js";

const states = ({ tasks }) =>
  Object.fromEntries(tasks.map(({ task_id, state, error }) => [task_id, state === "failed" ? error : state]));

test("a DAG triggers another once, waits for it, and senses its tasks", async () => {
  const project = cliProject({
    "dagfleet.config.yml": "parallelism: 1",
    "dags/dates.py": "def day_before(logical_date, ds):\n    return logical_date.subtract(days=1)\n",
    "dags/dags.yml": `
child:
  tasks:
    work: { run: "echo {{ ds }} {{ dag_run.conf.who }} >> children.txt; test {{ dag_run.conf.who }} != bad" }
parent:
  default_args: { external_dag_id: child, poke_interval: 0.05, mode: reschedule }
  tasks:
    start:
      operator: airflow.operators.trigger_dagrun.TriggerDagRunOperator
      trigger_dag_id: child
      logical_date: "{{ macros.ds_add(ds, -1) }}"
      conf: { who: "{{ dag.dag_id }}" }
      wait_for_completion: true
    again: { operator: trigger_dag, trigger_dag_id: child, logical_date: 2026-03-14, skip_when_already_exists: true, dependencies: [start] }
    bad: { operator: trigger_dag, trigger_dag_id: child, logical_date: 2026-03-15, conf: '{"who": "bad"}', wait_for_completion: true }
    unknown: { operator: trigger_dag, trigger_dag_id: nobody }
    by_delta: { operator: external_task_sensor, external_task_id: work, execution_delta: 1 day }
    by_function: { operator: airflow.sensors.external_task.ExternalTaskSensor, execution_date_fn: dates.day_before }
    sees_failure: { operator: external_task_sensor, external_task_id: work, failed_states: [failed] }
    typo: { operator: external_task_sensor, external_task_id: wrok, check_existence: true }
    last: { operator: trigger_dag, trigger_dag_id: child, logical_date: 2026-03-16, conf: { who: unawaited }, dependencies: [start] }
`,
  });
  const { json } = await project.run("run", "parent", "--logical-date", "2026-03-15", "--json");
  expect(states(json)).toEqual({
    start: "success",
    again: "skipped",
    bad: expect.stringMatching(/^Run .* of child is failed$/),
    unknown: 'there is no DAG "nobody" to trigger',
    by_delta: "success",
    by_function: "success",
    sees_failure: "work of child is failed",
    typo: expect.stringContaining('Did you mean "work"?'),
    last: "success",
  });
  expect(project.read("children.txt").trim().split("\n").sort()).toEqual([
    "2026-03-14 parent",
    "2026-03-15 bad",
    "2026-03-16 unawaited",
  ]);
});

test("file and time sensors wait without holding the only slot", async () => {
  const project = cliProject({
    "dagfleet.config.yml": "parallelism: 1",
    "dags/dags.yml": `
waits:
  default_args: { poke_interval: 0.05, mode: reschedule, priority_weight: 9 }
  tasks:
    file: { operator: airflow.sensors.filesystem.FileSensor, filepath: "in (1)/*_{{ ds_nodash }}.csv" }
    folder: { operator: file_sensor, filepath: "in (1)" }
    never: { operator: file_sensor, filepath: empty, timeout: 0.2, soft_fail: true }
    soon: { operator: time_delta_sensor, delta: 1s }
    past: { operator: datetime_sensor, target_time: "{{ macros.ds_add(ds, -1) }} 06:00" }
    midnight: { operator: time_sensor, target_time: "0:00" }
    too_far: { operator: datetime_sensor, target_time: 2999-01-01, timeout: 0.2, mode: poke }
    write: { run: "mkdir empty 'in (1)'; touch 'in (1)'/a_{{ ds_nodash }}.csv", priority_weight: 1 }
`,
  });
  const { json } = await project.run("run", "waits", "--json");
  const { never, too_far, ...rest } = states(json);
  expect({ never, too_far }).toEqual({
    never: "skipped",
    too_far: expect.stringContaining("timeout of 0.2 s"),
  });
  expect(Object.values(rest)).toEqual(Array(6).fill("success"));
  expect(Date.parse(json.ended_at) - Date.parse(json.logical_date)).toBeGreaterThanOrEqual(1000);
});

test("callbacks are called for each event, also after a crash, and change nothing", async () => {
  const project = cliProject({
    "dags/hooks.py": `
def note(context, tag="py"):
    ti = context["ti"]
    with open("calls.txt", "a") as calls:
        calls.write(f"{tag} {ti.task_id} {ti.state} {context['dag_run'].state} {ti.xcom_pull('fine')} {'exception' in context}\\n")
def broken(context):
    raise ValueError("the pager is down")
`,
    "dags/hooks.ts": `
import { appendFileSync } from "node:fs";
export const note = (_, { taskId, event }) => appendFileSync("calls.txt", \`ts \${taskId} \${event.name}\\n\`);
export const crash = () => process.kill(process.pid, "SIGKILL");
`,
    "dags/dags.yml": `
calls:
  on_failure_callback: { callback: hooks.note, tag: dag }
  tasks:
    fine: { run: echo 7, on_execute_callback: ./hooks.ts#note, on_success_callback: [hooks.broken, hooks.note] }
    skips: { run: exit 99, on_skipped_callback: ./hooks.ts#note }
    crashes:
      call: ./hooks.ts#crash
      dependencies: [fine]
      retries: 1
      retry_delay: 0
      on_retry_callback: ./hooks.ts#note
      on_failure_callback: hooks.note
`,
  });
  const { json } = await project.run("run", "calls", "--json");
  expect(json.tasks.map(({ state }) => state)).toEqual(["success", "skipped", "failed"]);
  expect(project.read("calls.txt").trim().split("\n").sort()).toEqual([
    "dag crashes running failed 7 True",
    "py crashes failed running 7 True",
    "py fine success running 7 False",
    "ts crashes retry",
    "ts fine execute",
    "ts skips skipped",
  ]);
  expect((await project.run("logs", "calls", "fine")).stdout).toContain(
    "on_success_callback failed: ValueError: the pager is down",
  );
});
