"""Makes the usual Airflow imports in task code talk to dagfleet, whether or not Airflow is installed."""
