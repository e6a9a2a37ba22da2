# Settings for this project. A flag (--dags) or a variable (DAGFLEET_DAGS) wins over this file.
# Paths are relative to it.

# The folder of DAG files.
dags: dags

# Where the database and the logs are kept.
home: .dagfleet

# The interpreter for Python tasks. Unless set: .venv/bin/python if it exists, or else python3.
# python: python3

# The most tasks at once on this machine.
# parallelism: 32

# Slots that tasks share across all DAGs. A task takes one with "pool: warehouse".
# pools:
#   warehouse: 4

# Rates that tasks share across all DAGs. A task keeps to one with "rate_limit: vendor_api".
# rate_limits:
#   vendor_api: 5/s
