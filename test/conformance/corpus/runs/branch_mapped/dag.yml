# A mapped branch and a mapped short circuit, each before mapped and unmapped children.
branch_mapped:
  schedule: null
  tasks:
    - task_id: choose
      operator: airflow.providers.standard.operators.python.BranchPythonOperator
      python_callable: steps.echo
      expand:
        op_args: [[left], [right]]
    - task_id: left
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.echo
      expand:
        op_args: [[a], [b], [c]]
      dependencies: [choose]
    - task_id: right
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.echo
      expand:
        op_args: [[a], [b]]
      dependencies: [choose]
    - task_id: never_chosen
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      dependencies: [choose]
    - task_id: gate
      operator: airflow.providers.standard.operators.python.ShortCircuitOperator
      python_callable: steps.echo
      expand:
        op_args: [[true], [false]]
    - task_id: gated_items
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.echo
      expand:
        op_args: [[a], [b]]
      dependencies: [gate]
    - task_id: gated_whole
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      dependencies: [gate]
    - task_id: after_gated_items
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      dependencies: [gated_items]
