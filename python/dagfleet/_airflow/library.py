"""Has a real Airflow load with no home folder, and with no logging of its own."""

from __future__ import annotations

import logging
import os
import sys
import tempfile
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from .._runner import imports, sources

# Nothing can be read or written below this, so no database is made there either.
NO_HOME = os.path.join(os.devnull, "airflow")
LOGGING_KEYWORDS = ("exc_info", "stack_info", "extra")


def prepare() -> None:
    """Comes just before `airflow` is first imported."""
    imports.set_default("AIRFLOW_HOME", NO_HOME)
    sources.after_import["airflow.settings"] = _replace_logging
    sources.after_import["airflow"] = _prepare_children
    sources.after_import["airflow.providers.standard.utils.python_virtualenv"] = _do_without_supervisor
    # It warns that connections are not encrypted, in a database that is not there.
    logging.getLogger("airflow.models.crypto").setLevel(logging.ERROR)
    if find_spec("structlog") is not None:
        _send_structlog_to_logging()


def _is_airflow_2() -> bool:
    return bool(sys.modules["airflow"].__version__.startswith("2."))


def _replace_logging(settings: ModuleType) -> None:
    def configure_logging() -> None:
        if _is_airflow_2():
            from airflow.utils.log.secrets_masker import SecretsMasker

            # Its connections insist on finding this, though it is the worker that masks the log.
            logging.getLogger("airflow.task").addFilter(SecretsMasker())

    vars(settings)["configure_logging"] = configure_logging


def _prepare_children(_: ModuleType) -> None:
    """Another interpreter, such as a virtualenv's, would make a folder for logs as it imports Airflow."""
    if os.environ["AIRFLOW_HOME"] != NO_HOME:
        return
    if _is_airflow_2():
        # It cannot start without one. See `home_for_children`.
        del os.environ["AIRFLOW_HOME"]
    else:
        imports.set_default("AIRFLOW__LOGGING__BASE_LOG_FOLDER", tempfile.gettempdir())


@contextmanager
def home_for_children() -> Iterator[None]:
    if "AIRFLOW_HOME" in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="dagfleet-airflow-") as folder:
        os.environ["AIRFLOW_HOME"] = folder
        try:
            yield
        finally:
            os.environ.pop("AIRFLOW_HOME", None)


def _do_without_supervisor(module: ModuleType) -> None:
    """The script for another interpreter begins by calling Airflow 3's supervisor, and there is none."""
    write = module.write_python_script

    def write_python_script(jinja_context: object, filename: str, **options: object) -> None:
        write(jinja_context, filename, **options)
        script = Path(filename)
        script.write_bytes(script.read_bytes().replace(b" reinit_supervisor_comms()", b" pass", 1))

    vars(module)["write_python_script"] = write_python_script


def _send_structlog_to_logging() -> None:
    import structlog

    if not structlog.is_configured():
        structlog.configure(
            processors=[structlog.stdlib.filter_by_level, _as_logging_call],
            wrapper_class=structlog.stdlib.BoundLogger,
            logger_factory=structlog.stdlib.LoggerFactory(),
        )


def _as_logging_call(
    _logger: object, _level: str, event: MutableMapping[str, object]
) -> tuple[tuple[object, ...], dict[str, object]]:
    message, args = event.pop("event", ""), event.pop("positional_args", ())
    assert isinstance(args, tuple)
    keywords = {name: event.pop(name) for name in LOGGING_KEYWORDS if name in event}
    fields = "".join(f" {name}={value}" for name, value in event.items())
    return (f"{message}{fields.replace('%', '%%') if args else fields}", *args), keywords
