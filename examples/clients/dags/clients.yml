# These clients are made up. Each entry becomes a DAG.
acme:
  source_table: acme_order_lines
  destination_schema: acme
  bucket: acme-exports
  schedule: "0 2 * * *"
globex:
  source_table: order_lines
  destination_schema: globex
  bucket: globex-exports
  schedule: "30 2 * * *"
initech:
  source_table: sales_lines
  destination_schema: initech_reporting
  bucket: initech-exports
  schedule: "0 4 * * *"
