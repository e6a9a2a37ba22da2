x-common: &common
  retries: 2
  retry_delay: { __type__: datetime.timedelta, seconds: 30 }
default:
  timezone: Europe/Oslo
  tags: [a, b]
  default_args:
    <<: *common
    start_date: 2025-01-01 06:00:00+02:00
    on_failure_callback: { callback: m.alert, text: "{{ ds }}" }
fleet_${{ row.id | lower }}:
  for_each:
    rows:
      - { id: A, cron: 0 1 * * *, parts: [1, 2], job: ls, n: 1 }
      - { id: B, cron: "@daily", parts: [], job: pwd, n: 2 }
    key: id
    where: row.n > 0
    columns: { id: string, parts: json, n: integer, job: { enum: [ls, pwd] } }
  schedule: ${{ row.cron }}
  params:
    size: { __type__: airflow.sdk.Param, default: 1, minimum: 0 }
  task_groups:
    outer:
      for_each: { rows: +list, as: item, max_active: 2, tolerate_failures: 5% }
      default_args: { pool: "${{ item.pool }}" }
    inner:
      parent_group_name: outer
      expand: { part: "${{ row.parts }}", side: [l, r] }
  tasks:
    list:
      run: ${{ row.job }}
      env: { HOME: $HOME }
    get_${{ row.id }}:
      call: ./tasks.ts#get
      task_group_name: outer
      retries: ${{ item.n }}
      args: { all: "${{ row }}", one: "${{ item }}/{{ ds }}" }
    put:
      call: tasks.py#put
      task_group_name: inner
      for_each: { rows: [x, y], as: letter }
    report:
      call: m.report
      args: { lanes: +outer, results: +put }
      stream: [results]
old:
  schedule_interval: 2 hours
  dagrun_timeout_sec: 90
  user_defined_macros: { add: m.add }
  doc_md: !join [a, $HOME]
  tasks:
    - task_id: wait
      operator: airflow.sensors.external_task_sensor.ExternalTaskSensor
      external_dag_id: assets
      execution_delta: 1 day
      outlets: [{ __type__: airflow.sdk.Asset, uri: s3://a }]
    - task_id: pod
      operator: my.Pod
      spec: { __type__: my.Spec, __args__: [{ __type__: datetime.datetime, year: 2025, month: 1, day: 1 }] }
      variables_as_arguments: [{ variable: v, attribute: spec }]
      expand_kwargs: [{ a: wait.output }]
assets:
  schedule:
    datasets: a & (b | c)
    timetable: { __type__: airflow.timetables.trigger.CronTriggerTimetable, cron: 0 1 * * 5, timezone: UTC }
  tasks:
    poll: { operator: sensor, call: m.ready, mode: reschedule, poke_interval: 5m }
