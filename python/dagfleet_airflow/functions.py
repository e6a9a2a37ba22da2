"""Calls the project's functions. None is imported before its task starts, so parsing a DAG runs none."""

from __future__ import annotations

import asyncio
import inspect
import itertools
import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from .api import FailTask, SkipLane, SkipTask, SlowDown, get_current_context
from .code import is_node, load, working_in_project
from .compat import Context, Loose, from_airflow
from .context import Scope, lanes_of, plain, scope_of
from .lanes import ERROR, SKIPS_LANE
from .node import call_node
from .results import as_stored
from .templates import render_command
from .values import Omitted

MOST_SLOWDOWNS = 1000
LONGEST_SLOWDOWN_SECONDS = 86_400


def calling(
    reference: str,
    *,
    taskflow: bool = False,
    multiple_outputs: bool | None = None,
    before: Sequence[Callable[..., Loose]] = (),
) -> dict[str, Loose]:
    """The arguments that make an operator call `file#name` or an import path.

    With `taskflow`, an argument that the function does not take is an error, and its return annotation
    stands in for `multiple_outputs`. `before` are `on_execute_callback`s.
    """

    started: Context = {}

    def keep_arguments(context: Context) -> None:
        """Airflow is about to merge the task's arguments into its context, past telling apart."""
        started.update(context=dict(context.items()), kwargs=context["task"].op_kwargs)

    def has_outputs() -> bool:
        if multiple_outputs is not None:
            return multiple_outputs
        return taskflow and not is_node(reference) and _returns_mapping(load(reference))

    def call(*args: Loose, **_: Loose) -> Loose:
        context, kwargs = started["context"], started["kwargs"]
        task = context["task"]
        given = {name: plain(value) for name, value in kwargs.items() if not isinstance(value, Omitted)}
        deadline = time.monotonic() + LONGEST_SLOWDOWN_SECONDS
        for slowdowns in itertools.count():
            try:
                result = _call(reference, plain(list(args)), given, context, taskflow)
                break
            except SlowDown as signal:
                if slowdowns >= MOST_SLOWDOWNS or time.monotonic() > deadline:
                    raise
                time.sleep(signal.seconds)
            except Exception as error:
                raise _outcome_of(error, context) from error.__cause__
        if has_outputs():
            task.multiple_outputs = True
        if hasattr(task, "do_branch"):
            return _chosen(result, context)
        if hasattr(task, "bash_command") and isinstance(result, str) and result.strip():
            # The function may have copied an outside value into the command, and that must not be rendered.
            outside = repr([args, given, context["dag_run"].conf, scope_of(context).rows])
            command = result if re.search(r"\{[{%#]", outside) else render_command(result, context)
            # Airflow renders what is returned.
            return "{{ " + json.dumps(command, ensure_ascii=False) + " }}"
        return as_stored(result) if task.do_xcom_push and not hasattr(task, "poke") else result

    call.__name__ = call.__qualname__ = re.split("[#./]", reference)[-1]
    vars(call).update(has_outputs=has_outputs)
    return {"python_callable": call, "on_execute_callback": [keep_arguments, *before]}


def _call(reference: str, args: list[Loose], given: Context, context: Context, is_strict: bool) -> Loose:
    scope, task = scope_of(context), context["task"]
    templates = getattr(task, "templates_dict", None)
    if is_node(reference):
        named = given if templates is None else {"templates_dict": templates, **given}
        result, is_true = call_node(reference, [*args, named], context, scope)
        if hasattr(task, "poke"):
            return from_airflow("PokeReturnValue")(is_true, None if result is True else result)
        # An empty list is true in JavaScript.
        is_condition = hasattr(task, "ignore_downstream_trigger_rules")
        return is_true if is_condition and bool(result) != is_true else result
    scope.names["templates_dict"] = templates
    # What the function can ask for by name, it can also get from `get_current_context`.
    current = get_current_context()
    for name, value in {**scope.own_names(), **scope.names}.items():
        if name not in context or context[name] is None:
            current[name] = value
    with working_in_project():
        function = load(reference)
        return _awaited(function(*args, **_keywords(function, len(args), given, scope, is_strict)))


def _keywords(function: Loose, count: int, given: Context, scope: Scope, is_strict: bool) -> Context:
    """The task's own arguments, and the context's by parameter name."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return given
    filled = [one.name for one in parameters if one.kind <= one.POSITIONAL_OR_KEYWORD][:count]
    offered = {**scope.names, **given}
    for name in filled:
        if name in offered:
            raise ValueError(f'The parameter "{name}" gets a value from op_args, and another by name')
    named = (one for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY))
    wanted = {one.name: one for one in named if one.name not in filled}
    # Airflow has no `key` or `row`, so these never displace a default.
    for name, value in scope.own_names().items():
        has_default = name in wanted and wanted[name].default not in (None, inspect.Parameter.empty)
        if name not in filled and not has_default:
            offered.setdefault(name, value)
    if any(one.kind == one.VAR_KEYWORD for one in parameters):
        return offered
    for name in given.keys() - wanted.keys() if is_strict else ():
        raise TypeError(f'The function takes no argument "{name}"')
    return {name: offered[name] for name in wanted if name in offered}


def _awaited(result: Loose) -> Loose:
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def _outcome_of(error: Exception, context: Context) -> Loose:
    ti = context["ti"]
    if lanes_of(context["dag"], ti.task_id):
        if isinstance(error, SkipLane):
            ti.xcom_push(SKIPS_LANE, True)
        is_worded = isinstance(error, (SkipTask, FailTask)) or hasattr(error, "from_node")
        text = str(error) if is_worded else f"{type(error).__name__}: {error}"
        ti.xcom_push(ERROR, from_airflow("redact")(text))
    if isinstance(error, (SkipTask, FailTask)):
        name = "AirflowSkipException" if isinstance(error, SkipTask) else "AirflowFailException"
        return from_airflow(name)(str(error))
    return error


def _returns_mapping(function: Loose) -> bool:
    try:
        annotation = getattr(function, "__annotations__", {}).get("return")
        if isinstance(annotation, str):
            # The type's own parameters may be names that only a type checker knows.
            outline = re.sub(r"\[.*\]", "", annotation.strip("'\""))
            annotation = eval(outline, vars(sys.modules[function.__module__]))
    except Exception:
        return False
    kind = getattr(annotation, "__origin__", annotation)
    return isinstance(kind, type) and issubclass(kind, Mapping)


def _chosen(choice: Loose, context: Context) -> Loose:
    """A branch may name a group, or a task by its short id. Lanes are entered through their first task."""
    if not isinstance(choice, Iterable):
        return choice
    dag, task = context["dag"], context["task"]
    groups = dag.task_group.get_task_group_dict()
    names = [choice] if isinstance(choice, str) else list(choice)
    chosen = []
    for name in names:
        spellings, group = [name], dag.task_dict[task.task_id].task_group
        while group and group.group_id:
            spellings.append(f"{group.group_id}.{name}")
            group = group.parent_group
        found = next((one for one in spellings if one in dag.task_dict or one in groups), name)
        for task_id in [one.task_id for one in groups[found].iter_tasks()] if found in groups else [found]:
            lanes = lanes_of(dag, task_id)
            is_outside = lanes is not lanes_of(dag, task.task_id)
            chosen.append(lanes.start.task_id if lanes and is_outside else task_id)
    return choice if chosen == names and isinstance(choice, (str, list, tuple)) else chosen


def callback(reference: str, event: str, kwargs: Mapping[str, Loose] = {}) -> Callable[[Context], Loose]:
    """For `on_failure_callback` and its kin."""

    def call_back(context: Context) -> Loose:
        task = context.get("task")
        given = task.render_template(dict(kwargs), context) if task else dict(kwargs)
        if is_node(reference):
            error = context.get("exception")
            cause = {"name": event, **({"error": str(error)} if error else {})}
            return call_node(reference, [given], context, scope_of(context), cause)[0]
        if task:
            scope = scope_of(context)
            context = {**scope.own_names(), **scope.names}
        with working_in_project():
            function = load(reference)
            if isinstance(function, type):
                return function(**given)(context)
            return _awaited(function(context, **given))

    return call_back


def hook(reference: str, *, is_test: bool = False) -> Callable[[Loose], Loose]:
    """A function that an operator calls with one value, such as a `response_check`."""

    def call_hook(value: Loose) -> Loose:
        if not is_node(reference):
            with working_in_project():
                return _awaited(load(reference)(value))
        context = get_current_context()
        result, is_true = call_node(reference, [_plain_response(value), {}], context, scope_of(context))
        return is_true if is_test else result

    return call_hook


def _plain_response(value: Loose) -> Loose:
    if not hasattr(value, "status_code"):
        return value
    headers = {name.lower(): text for name, text in value.headers.items()}
    fields = {"status": value.status_code, "reason": value.reason, "url": value.url, "text": value.text}
    try:
        return {**fields, "headers": headers, "json": value.json()}
    except ValueError:
        return {**fields, "headers": headers}
