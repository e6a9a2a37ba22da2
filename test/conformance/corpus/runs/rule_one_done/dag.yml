# one_done against mixes of upstreams that succeed (ok), fail (bad), skip (skip) or are
# upstream_failed (blocked).
rule_one_done:
  schedule: null
  tasks:
    - task_id: ok
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
    - task_id: bad
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.fail
    - task_id: skip
      operator: airflow.providers.standard.operators.bash.BashOperator
      bash_command: exit 99
    - task_id: blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      dependencies: [bad]
    - task_id: after_ok
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok]
    - task_id: after_bad
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [bad]
    - task_id: after_skip
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [skip]
    - task_id: after_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [blocked]
    - task_id: after_ok_bad
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok, bad]
    - task_id: after_ok_skip
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok, skip]
    - task_id: after_ok_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok, blocked]
    - task_id: after_bad_skip
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [bad, skip]
    - task_id: after_bad_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [bad, blocked]
    - task_id: after_skip_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [skip, blocked]
    - task_id: after_ok_bad_skip
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok, bad, skip]
    - task_id: after_ok_bad_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok, bad, blocked]
    - task_id: after_ok_skip_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok, skip, blocked]
    - task_id: after_bad_skip_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [bad, skip, blocked]
    - task_id: after_ok_bad_skip_blocked
      operator: airflow.providers.standard.operators.python.PythonOperator
      python_callable: steps.ok
      trigger_rule: one_done
      dependencies: [ok, bad, skip, blocked]
