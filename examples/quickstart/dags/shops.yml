# yaml-language-server: $schema=../../../schema/dagfleet.schema.json

# A fleet: one DAG for each row of shops.csv, which runs when that shop closes.
shop_${{ row.shop | lower }}:
  for_each:
    rows: shops.csv
    key: shop
    columns:
      shop: { pattern: "^[A-Za-z]+$" }
      timezone: string
      closes_at: integer
      target: integer
  description: Holds the sample takings of ${{ row.shop }} against its target.
  schedule: 0 ${{ row.closes_at }} * * *
  timezone: ${{ row.timezone }}
  tasks:
    extract:
      call: ./orders.ts#ordersOfShop
      args:
        shop: ${{ row.shop }}
    total:
      call: ./reports.py#takings
      args:
        orders: +extract
        target: ${{ row.target }}
    announce:
      run: echo "${{ row.shop }} took {{ ti.xcom_pull(task_ids='total') }}"
      dependencies: [total]
