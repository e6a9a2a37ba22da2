# yaml-language-server: $schema=../../../schema/dagfleet.schema.json

shop_${{ row.shop | lower }}:
  for_each:
    rows: shops.csv
    key: shop
    columns:
      shop: { pattern: "^[A-Za-z0-9]+$", description: One word. It becomes part of the DAG's id. }
      region: { enum: [europe, americas, asia, africa, oceania] }
      format: { enum: [flagship, high-street, kiosk], default: high-street }
      till: { enum: [v1, v2, v3], default: v3, description: The version of its till software. }
      timezone: { default: UTC, description: As in Europe/Lisbon. }
      target: { type: integer, default: 4000, description: A day's takings. }
  description: Loads the day's receipts of ${{ row.shop }}.
  tags: [sales]
  schedule: 0 22 * * *
  timezone: ${{ row.timezone }}
  tasks:
    fetch_receipts:
      call: ./shops.ts#fetchReceipts
      args:
        shop: ${{ row.shop }}
    reconcile:
      call: ./shops.ts#reconcile
      args:
        receipts: +fetch_receipts
        till: ${{ row.till }}
    load:
      call: ./shops.ts#load
      pool: warehouse
      args:
        takings: +reconcile
        target: ${{ row.target }}
