# Real Airflow, at the versions that the benchmark pins, for the tests of task code that imports it.
uv venv --quiet --allow-existing --python python3 "$DAGFLEET_CI_TOOLS/airflow"
uv pip install --quiet --python "$DAGFLEET_CI_TOOLS/airflow/bin/python" -r bench/peers/airflow.txt
export AIRFLOW_PYTHON="$DAGFLEET_CI_TOOLS/airflow/bin/python"
