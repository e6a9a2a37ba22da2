# yaml-language-server: $schema=../../schema/dagfleet.schema.json

# One template and a table make a fleet: a DAG for each row of cities.csv.
# Add a row there, and "dagfleet list" has one more.
daylight_${{ row.city | lower | replace(' ', '_') }}:
  for_each:
    rows: cities.csv
    key: city
    columns:
      city: string
      latitude: number
      timezone: string
  description: Works out the hours of daylight in ${{ row.city }} for the week ahead.
  schedule: "0 6 * * *"
  timezone: ${{ row.timezone }}
  tasks:
    # ${{ }} reads the row. {{ }} is filled in when the task starts: ds is the run's date.
    forecast:
      call: ./daylight.ts#forecast
      args:
        latitude: ${{ row.latitude }}
        from: "{{ ds }}"

    # +forecast is the result of that task, which therefore runs first.
    summarize:
      call: ./daylight.py#summarize
      args:
        hours: +forecast

    announce:
      run: echo "${{ row.city }} gets {{ ti.xcom_pull(task_ids='summarize') }}"
      dependencies: [summarize]
