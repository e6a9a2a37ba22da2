"""Makes Airflow's imports talk to dagfleet, installed or not, and runs its operators where it is."""
