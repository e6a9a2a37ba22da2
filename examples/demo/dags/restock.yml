# yaml-language-server: $schema=../../../schema/dagfleet.schema.json

restock:
  description: Forecasts each product's demand, and orders what will run short.
  tags: [buying]
  schedule: "@daily"
  params:
    products:
      __type__: airflow.sdk.Param
      type: integer
      default: 600
      minimum: 1
      maximum: 6000
      description: How many to restock.
  task_groups:
    product:
      for_each:
        rows: +list_products
        max_active: 8
        tolerate_failures: 5%
  tasks:
    list_products:
      call: ./stock.ts#products
    count_stock:
      task_group_name: product
      call: ./stock.ts#countStock
    forecast:
      task_group_name: product
      call: ./stock.ts#forecast
      pool: forecaster
      args: { stock: +count_stock }
    order:
      task_group_name: product
      call: ./stock.ts#order
      args: { short: +forecast }
    confirm:
      task_group_name: product
      call: ./stock.ts#confirm
      args: { units: +order }
    report:
      call: ./summaries.py#orders
      args: { units: +confirm }
