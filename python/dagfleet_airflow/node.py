"""Calls a bundled TypeScript or JavaScript function in a `node` process. `runner.mjs` is the other half."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
from collections.abc import Iterable

from .api import FailTask, SkipLane, SkipTask, SlowDown, Variable
from .code import CODE, PROJECT
from .compat import Context, Loose, connection, from_airflow, variable
from .context import Scope, pull
from .tagged import decode, encode

RUNNER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "runner.mjs")
GRACE_SECONDS = 2


class NodeError(Exception):
    from_node = True


def call_node(
    reference: str, args: list[Loose], context: Context, scope: Scope, event: Context | None = None
) -> tuple[Loose, bool]:
    """Gives the function's result, and whether JavaScript takes that as true."""
    node = shutil.which(os.environ.get("DAGFLEET_NODE", "node"))
    if node is None:
        raise FailTask("This task needs Node.js 20 or newer on the PATH, or its path in DAGFLEET_NODE")
    file, _, name = reference.partition("#")
    job = {
        "file": os.path.join(CODE, file),
        "name": name,
        "args": [encode(one) for one in args],
        "facts": _facts(scope, event),
    }
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [node, RUNNER, str(theirs.fileno())],
            cwd=PROJECT,
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    # Airflow 3 sends its own messages from the main thread, so the log goes by way of standard output.
    printer = threading.Thread(target=_print_lines, args=[process.stdout], daemon=True)
    printer.start()
    try:
        with ours, ours.makefile("rb") as messages:
            ours.sendall(json.dumps(job).encode() + b"\n")
            for message in map(json.loads, messages):
                if "about" not in message:
                    process.wait()
                    return _result_of(message)
                ours.sendall(json.dumps(_answer(message, context)).encode() + b"\n")
        raise NodeError(f"Node ended with status {process.wait()} before the function returned")
    finally:
        _stop(process)
        printer.join(GRACE_SECONDS)


def _print_lines(lines: Iterable[bytes]) -> None:
    for line in lines:
        print(from_airflow("redact")(line.decode(errors="replace").rstrip("\n")), flush=True)


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _facts(scope: Scope, event: Context | None) -> Loose:
    names = scope.names
    ti = names["ti"]
    facts = {
        "event": event,
        "runId": ti.run_id,
        "dagId": ti.dag_id,
        "taskId": ti.task_id,
        "mapIndex": ti.map_index,
        "key": scope.key,
        "row": scope.row,
        "rows": scope.rows,
        "tryNumber": ti.try_number,
        "logicalDate": names["logical_date"],
        "ds": names["ds"],
        "dataIntervalStart": names["data_interval_start"],
        "dataIntervalEnd": names["data_interval_end"],
        "params": dict(names["params"]),
        "conf": dict(names["dag_run"].conf or {}),
        "idempotencyKey": scope.own_names()["idempotency_key"],
    }
    return encode({name: value for name, value in facts.items() if value is not None})


def _answer(question: Context, context: Context) -> Loose:
    about, name = question["about"], question["name"]
    if about == "output":
        return encode(pull(context, name, question["key"]))
    if about == "variable":
        return variable(name)
    if about == "connection":
        return encode(_connection(name))
    if about == "push":
        context["ti"].xcom_push(name, decode(question["value"]))
    elif about == "set":
        Variable.set(name, question["value"])
    else:
        Variable.delete(name)
    return None


def _connection(conn_id: str) -> Context | None:
    try:
        found = connection(conn_id)
    except from_airflow("AirflowNotFoundException"):
        return None
    fields = {name: getattr(found, name) for name in ("host", "port", "login", "password", "schema")}
    given = {name: value for name, value in fields.items() if value}
    return {
        "id": conn_id,
        "type": found.conn_type,
        "extra": found.extra_dejson,
        "uri": found.get_uri(),
        **given,
    }


def _result_of(result: Context) -> tuple[Loose, bool]:
    if result["kind"] == "returned":
        return decode(result["value"]), result["truthy"]
    if result["kind"] == "postponed":
        raise SlowDown(result["seconds"])
    if result["kind"] == "skipped":
        raise (SkipLane if result.get("wholeLane") else SkipTask)(result["reason"])
    raise (FailTask if result.get("final") else NodeError)(result["error"])
