"""Airflow's command line with dag-factory already imported, so that no forked task or parser pays for it."""

import dagfactory  # noqa: F401
from airflow.__main__ import main
from airflow.sdk import task

if __name__ == "__main__":
    # The first use of the decorator searches every installed provider.
    task(lambda: None)
    main()
