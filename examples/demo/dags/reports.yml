# yaml-language-server: $schema=../../../schema/dagfleet.schema.json

sales_report:
  description: Sums up the chain's sales for its managers.
  tags: [sales, reports]
  schedule: 0 6 * * *
  doc_md: |
    ## The daily sales report

    It sums up the last `days` days, and is ready before the shops open.

    - To see one region, trigger it with `region`.
    - With `draft`, it is written but **not sent**.
  params:
    days:
      __type__: airflow.sdk.Param
      type: integer
      default: 7
      minimum: 1
      maximum: 90
      description: How far back it looks.
    region:
      __type__: airflow.sdk.Param
      type: string
      default: all
      enum: [all, europe, americas, asia, africa, oceania]
    draft:
      __type__: airflow.sdk.Param
      type: boolean
      default: false
      description: Write it without sending it.
  task_groups:
    gather: {}
  tasks:
    sales:
      task_group_name: gather
      call: ./summaries.py#total
      args: { of: sales }
    refunds:
      task_group_name: gather
      call: ./summaries.py#total
      args: { of: refunds }
    write:
      call: ./summaries.py#write
      args: { sales: +sales, refunds: +refunds }
    send:
      run: |
        if [ {{ params.draft }} = True ]; then echo "Kept as a draft"; else echo "Sent the report of {{ ds }}"; fi
      dependencies: [write]

tidy_warehouse:
  description: Paused, as a new DAG is unless it says otherwise.
  tags: [upkeep]
  schedule: "@weekly"
  is_paused_upon_creation: true
  tasks:
    vacuum: { run: echo "Nothing to tidy", pool: warehouse }
