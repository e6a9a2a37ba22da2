# One DAG a ticker, for the few that need their own schedule, history and pause switch.
ticker_${{ row.symbol | lower | replace("=", "_") | replace("^", "_") }}:
  for_each:
    rows: tickers.csv
    key: symbol
    columns:
      symbol: { pattern: "^[A-Z0-9^][A-Z0-9.=-]{0,14}$", description: As Yahoo spells it }
      years: { type: integer, default: 10 }
      schedule: { default: "30 18 * * 1-5" }
      timezone: { default: America/New_York }
  schedule: ${{ row.schedule }}
  timezone: ${{ row.timezone }}
  params: { years_back: "${{ row.years }}" }
  tags: [market]
  max_active_runs: 1
  default_args: { retries: 3, retry_delay: 1m, retry_exponential_backoff: true, execution_timeout: 10m }
  tasks:
    create_tables:
      call: ./tasks/securities.ts#createTables
    validate_ticker:
      call: ./tasks/securities.ts#validateTicker
      args: { symbol: "${{ row.symbol }}" }
      rate_limit: yahoo
    register_security:
      call: ./tasks/securities.ts#registerSecurity
      args: { security: +validate_ticker }
      dependencies: [create_tables]
    download_ohlcv:
      call: ./tasks/prices.ts#downloadOhlcv
      # The whole history is one request too, and so follows a change of `years`.
      args: { symbol: +register_security }
      rate_limit: yahoo
    validate_ohlcv:
      call: ./tasks/prices.ts#validateOhlcv
      args: { download: +download_ohlcv }
    insert_ohlcv:
      call: ./tasks/prices.ts#insertOhlcv
      args: { checked: +validate_ohlcv }
      on_success_callback: ./tasks/downloads.ts#discardDownload
