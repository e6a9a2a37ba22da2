etl_${{ row.client }}:
  for_each:
    rows: clients.yml
    key: client
    columns:
      client: { pattern: "^[a-z][a-z0-9_-]*$" }
      source_table: string
      # PostgreSQL would cut a longer name short, and two clients could then share one.
      destination_schema: { pattern: "^[a-z][a-z0-9_]{0,62}$" }
      bucket: { pattern: "^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$" }
      schedule: string
  description: Nightly sales of ${{ row.client }}
  schedule: ${{ row.schedule }}
  catchup: false
  tags: ["${{ row.client }}"]
  default_args:
    owner: data-engineering
    retries: 2
    retry_delay: 5m
    execution_timeout: 30m
  tasks:
    extract:
      call: ./extract.ts#extract
      args:
        bucket: ${{ row.bucket }}
        key: ${{ row.source_table }}/{{ ds }}.parquet
    transform:
      call: ./transform.ts#transform
      args: { extract: +extract }
      on_success_callback: ./extract.ts#discardExtract
    load:
      call: ./load.ts#loadSales
      args:
        sales: +transform
        client: ${{ row.client }}
        schema: ${{ row.destination_schema }}
