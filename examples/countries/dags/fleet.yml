deaths_${{ row.code | lower }}:
  for_each:
    rows: countries.csv
    key: code
    columns:
      code: { pattern: "^[A-Za-z]{2,3}$" }
      name: string
  description: COVID-19 deaths in ${{ row.name }}
  schedule: "*/10 * * * *"
  max_active_runs: 1
  max_active_tasks: 1
  dagrun_timeout: 10m
  tasks:
    count_death:
      call: ./count_death.py#count_death
      args:
        country: ${{ row.code }}
      retries: 1
      retry_delay: 5m
