"""One try of an Airflow operator."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from .._runner import loading, turn
from .._runner.dates import moment
from .._runner.values import decode
from . import deferral
from .classes import Blueprint
from .rendering import Rendering, ask_worker
from .steering import Steering
from .task_instance import OperatorInstance
from .versions import DAG, IS_AIRFLOW_2, BaseOperator

# The settings of a task that an operator may read from itself.
SETTINGS = ("owner", "retries", "retry_delay", "execution_timeout", "pool", "queue", "doc_md")


class Execution:
    def __init__(self, blueprint: Blueprint) -> None:
        self._turn = turn.current()
        given = ask_worker({"for": "arguments", "shape": blueprint.shape()})
        assert isinstance(given, dict)
        arguments = decode(given["arguments"])
        assert isinstance(arguments, dict)
        rendered = {name: arguments[name] for name in given["rendered"]}
        self._keeps_output = given["keepsOutput"]
        self._operator = operator = blueprint.build({**arguments, **self._identity()})
        self._adopt_settings()
        self._steering = Steering(operator, given["downstream"])
        self._ti = OperatorInstance(operator, given.get("firstStarted"))
        Rendering(operator, rendered).take_over()
        _do_without_database(operator, self._ti)

    def carry_out(self) -> dict[str, object]:
        """An `OperatorResult`."""
        operator, context = self._operator, self._context()
        operator.render_template_fields(context)
        try:
            operator.pre_execute(context)
            value = deferral.execute(operator, context)
        finally:
            if self._turn.is_stopped:
                operator.on_kill()
        operator.post_execute(context, value)
        # A branch may give its choice as a generator, which is spent by now.
        is_kept = operator.do_xcom_push and not isinstance(value, Iterator)
        return {
            "value": value if is_kept else None,
            "returnsMapping": bool(getattr(operator, "multiple_outputs", False)),
            **self._steering.decision,
        }

    def _identity(self) -> dict[str, object]:
        run = self._turn.task["run"]
        dag = DAG(run["dagId"], schedule=None, start_date=moment(run["logicalDate"]))
        dag.fileloc = f"{loading.dags_folder}/{run['dagId']}"
        return {"task_id": run["taskId"], "dag": dag}

    def _adopt_settings(self) -> None:
        """Set after the constructor, which may pass values of its own for them to Airflow's."""
        described = self._turn.context_value("task")
        vars(self._operator).update({name: getattr(described, name) for name in SETTINGS})
        params = self._turn.context_value("params")
        assert isinstance(params, dict)
        for name in self._operator.params.keys() - params.keys():
            params[name] = self._operator.params[name]
        self._operator.params = params
        self._operator.do_xcom_push = self._operator.do_xcom_push and self._keeps_output

    def _context(self) -> object:
        self._turn.supply(ti=self._ti, task=self._operator, dag=self._operator.dag)
        context = self._turn.context()
        if context["key"] is None:
            del context["key"]
        if not IS_AIRFLOW_2:
            return context
        from airflow.utils.context import Context

        # Its operators use its names, whichever the DAG does.
        context.update(execution_date=context["logical_date"], test_mode=False)
        vars(context["dag_run"])["execution_date"] = context["logical_date"]
        return Context(context)


def _do_without_database(operator: BaseOperator, ti: OperatorInstance) -> None:
    # It warns of, or refuses, an `execute` that Airflow's own runner did not call.
    safeguard = getattr(sys.modules[BaseOperator.__module__], "ExecutorSafeguard", None)
    if safeguard is not None:
        safeguard.test_mode = True
    if not IS_AIRFLOW_2:
        return
    from airflow.sensors import base

    vars(base)["_orig_start_date"] = ti.get_first_reschedule_date
    vars(operator)["xcom_pull"] = lambda context, *args, **kwargs: ti.xcom_pull(*args, **kwargs)
