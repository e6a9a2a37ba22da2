rate_limits:
  # Shared by every task that asks Yahoo, in all DAGs. Yahoo publishes no limit, so this one is cautious.
  yahoo: 120/min
