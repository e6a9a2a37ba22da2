shop_${{ row.name }}:
  for_each: { rows: { call: "./steps.py#shops" }, key: name }
  tasks:
    sell: { run: "echo sold in ${{ row.name }}", outlets: [sales] }

after_sales:
  schedule: [sales]
  tasks:
    note: { run: echo noted }

everything:
  params: { size: 3 }
  task_groups:
    till:
      for_each: { rows: [north, süd, west] }
  tasks:
    values: { call: ./steps.py#values }
    large: { call: ./steps.py#large }
    secret: { call: ./steps.py#secret }
    items: { call: ./steps.py#same, expand: { value: [1, two] } }
    count:
      {
        task_group_name: till,
        call: ./steps.py#count,
        args: { till: "${{ row }}" },
        retries: 1,
        retry_delay: 0,
      }
    report:
      call: ./steps.py#report
      args: { values: +values, large: +large, secret: +secret, items: +items, counts: +count }
