"""Loads exports in Airflow, one after another in this process, and runs some of their DAGs.

Usage: drive.py JOBS.json RESULTS.json, with an empty AIRFLOW_HOME.
A job is {folder, runs: [{dag_id, conf, has_date}], times}.
`times` asks for that many scheduled runs of each DAG.
"""

import json
import os
import re
import shutil
import sys
import warnings
from contextlib import suppress
from datetime import datetime, timezone
from functools import cache
from importlib import invalidate_caches
from pathlib import Path
from unittest import mock

import airflow

IS_2 = airflow.__version__.startswith("2.")
DAGS = Path(os.environ["AIRFLOW_HOME"], "dags")
LOGICAL_DATE = datetime(2026, 3, 15, tzinfo=timezone.utc)

if IS_2:
    from airflow.models.dagbag import DagBag
    from airflow.models.xcom import BaseXCom as XComModel
    from airflow.serialization.serialized_objects import SerializedDAG as DagSerialization
else:
    from airflow.dag_processing.dagbag import DagBag
    from airflow.models.xcom import XComModel
    from airflow.serialization.serialized_objects import DagSerialization


@cache
def prepare_runs():
    from airflow.utils.db import initdb

    initdb()
    if IS_2:
        from airflow.exceptions import AirflowTaskTimeout
        from airflow.models import dag

        # The task has failed by then, but its time-out would end the whole of `dag.test()`.
        def run_task(run=dag._run_task, **arguments):
            with suppress(AirflowTaskTimeout):
                run(**arguments)

        dag._run_task = run_task
    else:
        from airflow.sdk.execution_time import supervisor

        supervisor.in_process_api_server = cache(supervisor.in_process_api_server)


def forget_modules():
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(DAGS)):
            del sys.modules[name]
    invalidate_caches()


def utc(moment):
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def scheduled_runs(dag, count):
    from airflow.timetables.base import TimeRestriction

    restriction = TimeRestriction(dag.start_date, dag.end_date, catchup=dag.catchup)
    runs, last = [], None
    while len(runs) < count:
        try:
            info = dag.timetable.next_dagrun_info(last_automated_data_interval=last, restriction=restriction)
        except ValueError as error:
            return [*runs, str(error)]
        if info is None:
            break
        last = info.data_interval
        times = {
            "data_interval_start": last.start,
            "data_interval_end": last.end,
            "run_after": info.run_after,
        }
        runs.append({"logical_date": utc(last.start), **{name: utc(time) for name, time in times.items()}})
    return runs


def described(dag, times):
    """As the scheduler sees it."""
    serialized = DagSerialization.to_dict(dag)
    stored = DagSerialization.from_dict(serialized)
    tasks = {
        task.task_id: {
            "upstream": sorted(task.upstream_task_ids),
            "trigger_rule": getattr(task.trigger_rule, "value", task.trigger_rule),
            "retries": task.retries,
            "backoff": float(task.retry_exponential_backoff) * (2 if IS_2 else 1),
            "mapped": hasattr(dag.task_dict[task.task_id], "expand_input"),
            "in_lanes": dag.task_dict[task.task_id].get_closest_mapped_task_group() is not None,
            "template_fields": list(task.template_fields),
        }
        for task in stored.tasks
    }
    return {
        "tasks": tasks,
        "timetable": type(stored.timetable).__name__,
        "times": scheduled_runs(stored, times),
        # Airflow 2's own placeholder for the command of `@task.bash` has one.
        "addresses": re.findall(r"\S*(?<!Execution object)(?<!NotSet object) at 0x", json.dumps(serialized)),
    }


def outcome(dag, conf=None, has_date=True):
    from airflow.models.dagrun import DagRun
    from airflow.utils.session import create_session
    from sqlalchemy import select

    prepare_runs()
    if IS_2:
        dag.test(execution_date=LOGICAL_DATE, run_conf=conf)
    else:
        dag.test(logical_date=LOGICAL_DATE if has_date else None, run_conf=conf)
    with create_session() as session:
        session.expire_all()
        run = session.scalars(select(DagRun).filter_by(dag_id=dag.dag_id).order_by(DagRun.id.desc())).first()
        xcoms = select(XComModel).filter_by(dag_id=dag.dag_id, run_id=run.run_id, key="return_value")
        returned = {(xcom.task_id, xcom.map_index): xcom.value for xcom in session.scalars(xcoms)}
        tasks = [
            {
                "task_id": ti.task_id,
                "map_index": ti.map_index,
                "key": ti.rendered_map_index,
                "state": ti.state,
                "tries": ti.try_number,
                "return_value": value_of(returned.get((ti.task_id, ti.map_index))),
            }
            for ti in run.get_task_instances(session=session)
        ]
        return {"state": run.state, "tasks": tasks}


def value_of(stored):
    if IS_2:
        return stored
    from airflow.sdk.serde import deserialize

    return deserialize(stored)


def carry_out(job):
    shutil.rmtree(DAGS, ignore_errors=True)
    shutil.copytree(job["folder"], DAGS)
    forget_modules()
    with mock.patch.dict(os.environ), mock.patch.object(sys, "path", list(sys.path)):
        bag = DagBag(dag_folder=str(DAGS))
        return {
            "errors": {Path(file).name: error for file, error in bag.import_errors.items()},
            "files": [Path(stat.file).name for stat in bag.dagbag_stats],
            "dags": {dag_id: described(dag, job.get("times", 0)) for dag_id, dag in bag.dags.items()},
            "runs": [
                outcome(bag.dags[run["dag_id"]], run.get("conf"), run.get("has_date", True))
                for run in job.get("runs", [])
                if run["dag_id"] in bag.dags
            ],
        }


warnings.simplefilter("ignore")
results = [carry_out(job) for job in json.loads(Path(sys.argv[1]).read_text())]
Path(sys.argv[2]).write_text(json.dumps(results, default=str))
