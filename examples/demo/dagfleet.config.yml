pools:
  warehouse: 8
  forecaster: 3
rate_limits:
  supplier_portal: 600/min
