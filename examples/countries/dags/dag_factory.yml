# The same DAGs as fleet.yml, as dag-factory 0.19 writes them. dagfleet runs this file as it is.
default:
  default_args:
    owner: airflow
    start_date: 2024-01-01
    retries: 1
    retry_delay_sec: 300
  schedule_interval: "*/10 * * * *"
  catchup: false
  concurrency: 1
  max_active_runs: 1
  dagrun_timeout_sec: 600

covid_australia:
  tasks:
    count_death:
      operator: airflow.operators.python_operator.PythonOperator
      python_callable_name: count_death
      python_callable_file: /usr/local/airflow/dags/count_death.py
      op_kwargs:
        country: Australia

covid_brazil:
  tasks:
    count_death:
      operator: airflow.operators.python_operator.PythonOperator
      python_callable_name: count_death
      python_callable_file: /usr/local/airflow/dags/count_death.py
      op_kwargs:
        country: Brazil

covid_india:
  tasks:
    count_death:
      operator: airflow.operators.python_operator.PythonOperator
      python_callable_name: count_death
      python_callable_file: /usr/local/airflow/dags/count_death.py
      op_kwargs:
        country: India

covid_japan:
  tasks:
    count_death:
      operator: airflow.operators.python_operator.PythonOperator
      python_callable_name: count_death
      python_callable_file: /usr/local/airflow/dags/count_death.py
      op_kwargs:
        country: Japan

covid_mexico:
  tasks:
    count_death:
      operator: airflow.operators.python_operator.PythonOperator
      python_callable_name: count_death
      python_callable_file: /usr/local/airflow/dags/count_death.py
      op_kwargs:
        country: Mexico

covid_russia:
  tasks:
    count_death:
      operator: airflow.operators.python_operator.PythonOperator
      python_callable_name: count_death
      python_callable_file: /usr/local/airflow/dags/count_death.py
      op_kwargs:
        country: Russia

covid_spain:
  tasks:
    count_death:
      operator: airflow.operators.python_operator.PythonOperator
      python_callable_name: count_death
      python_callable_file: /usr/local/airflow/dags/count_death.py
      op_kwargs:
        country: Spain
