# yaml-language-server: $schema=../../../schema/dagfleet.schema.json

# Lanes: one run, in which each product goes through the group's tasks at its own pace.
best_sellers:
  description: Ranks the products of the sample orders.
  schedule: "@weekly"
  task_groups:
    product:
      for_each:
        rows: +list_products
        max_active: 4
  tasks:
    list_products:
      call: ./orders.ts#products
    extract:
      task_group_name: product
      call: ./orders.ts#ordersOfProduct
      args:
        product: ${{ row }}
    total:
      task_group_name: product
      call: ./reports.py#product_total
      args:
        product: ${{ row }}
        orders: +extract
    # From outside the lanes, +total is the list of every lane's result.
    report:
      call: ./reports.py#ranking
      args:
        totals: +total
