# yaml-language-server: $schema=../../../schema/dagfleet.schema.json

prices_${{ row.supplier }}:
  for_each:
    rows: suppliers.csv
    key: supplier
    columns:
      supplier: { pattern: "^[a-z_]+$" }
      goods: string
      currency: { default: EUR, description: "EUR, GBP or USD." }
  description: Converts the price list of ${{ row.supplier }}.
  tags: [buying]
  schedule: "@daily"
  tasks:
    download:
      call: ./stock.ts#priceList
      rate_limit: supplier_portal
      args:
        supplier: ${{ row.supplier }}
    convert:
      call: ./stock.ts#inEuros
      args:
        prices: +download
        currency: ${{ row.currency }}
