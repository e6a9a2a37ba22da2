# The newest Airflow 3 and the newest Airflow 2, with neither dagfleet nor dag-factory, for the tests of exports.
for version in 3.3.2 2.11.2; do
  venv="$DAGFLEET_CI_TOOLS/airflow-export-${version%%.*}"
  uv venv --quiet --allow-existing --python python3 "$venv"
  uv pip install --quiet --compile-bytecode --python "$venv/bin/python" "apache-airflow==$version" "sqlalchemy<2.1" \
    apache-airflow-providers-{amazon==9.39.0,common-sql==3.2.0,http==6.4.1,postgres==7.1.2,sqlite==4.3.4}
  export "EXPORT_AIRFLOW_${version%%.*}_PYTHON=$venv/bin/python"
done
