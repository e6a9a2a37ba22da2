"""Renders cases.txt with real Airflow 3 and writes results.json.

Run it with an interpreter that has Airflow: python test/template/recorded/record.py
"""

from __future__ import annotations

import copy
import json
import os
import tempfile
import time
import uuid
from datetime import datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from unittest import mock

HERE = Path(__file__).parent
DATA = json.loads((HERE / "context.json").read_text())


def read_cases():
    """One template a line, under `## section` headings. ⏎ stands for a newline and ␍ for a return."""
    section = ""
    for line in (HERE / "cases.txt").read_text().split("\n"):
        if line.startswith("## "):
            section = line[3:]
        elif line:
            yield section, line.replace("⏎", "\n").replace("␍", "\r")


def stored_outputs(task_id, key, **_):
    if key != "return_value":
        return None
    if task_id in DATA["outputs"]:
        return [copy.deepcopy(DATA["outputs"][task_id])]
    return copy.deepcopy(DATA["mapped_outputs"].get(task_id))


def stored_output(task_id, key, map_index, **_):
    outputs = stored_outputs(task_id, key) or []
    if task_id in DATA["outputs"]:
        return outputs[0] if outputs and map_index in (None, -1) else None
    return outputs[map_index] if map_index in range(len(outputs)) else None


def render(source, native, folder):
    from airflow.providers.standard.operators.python import PythonOperator
    from airflow.sdk import DAG
    from airflow.sdk.api.datamodels._generated import DagRun, TIRunContext
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

    data = copy.deepcopy(DATA)
    dag = DAG(
        "sales",
        description="Daily sales",
        tags=["finance"],
        start_date=datetime.fromisoformat("2026-01-01T00:00:00+00:00"),
        params=data["params"],
        user_defined_macros=data["macros"],
        template_searchpath=[folder],
        render_template_as_native_obj=native,
    )
    task = PythonOperator(
        task_id="load",
        dag=dag,
        python_callable=print,
        op_kwargs={"table": "users"},
        owner="ops",
        retries=2,
        retry_delay=timedelta(seconds=90),
    )
    times = {name: data[name] for name in ("logical_date", "data_interval_start", "data_interval_end")}
    run = DagRun(
        dag_id="sales",
        run_id="run_1",
        run_type="scheduled",
        state="running",
        conf=data["conf"],
        run_after=data["logical_date"],
        start_date=data["logical_date"],
        consumed_asset_events=[],
        **times,
    )
    instance = RuntimeTaskInstance.model_construct(
        id=uuid.uuid4(),
        task_id="load",
        dag_id="sales",
        run_id="run_1",
        try_number=1,
        max_tries=2,
        map_index=-1,
        task=task,
        _ti_context_from_server=TIRunContext(dag_run=run, max_tries=2),
    )
    rendered = task.render_template(source, instance.get_template_context(), dag.get_template_env())
    # A list's repr shows the type of a native value.
    return repr([rendered]) if native else rendered


def record(folder):
    from airflow.sdk.execution_time.task_runner import XCom

    results = []
    with mock.patch.multiple(XCom, get_all=stored_outputs, get_one=stored_output):
        for section, source in read_cases():
            try:
                outcome = {"result": render(source, section == "native", folder)}
            except Exception as error:
                outcome = {"error": type(error).__name__}
            results.append({"section": section, "source": source, **outcome})
    return results


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(AIRFLOW_HOME=f"{folder}/home", DO_NOT_TRACK="true", TZ="UTC")
        os.environ.update({f"AIRFLOW_VAR_{name.upper()}": text for name, text in DATA["variables"].items()})
        time.tzset()
        for name, text in DATA["files"].items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        cases = ",\n".join(json.dumps(result, ensure_ascii=False) for result in record(folder))
    versions = json.dumps({name: version(name) for name in ("apache-airflow", "jinja2", "pendulum")})
    (HERE / "results.json").write_text(f'{{"versions": {versions}, "cases": [\n{cases}\n]}}\n')


if __name__ == "__main__":
    main()
