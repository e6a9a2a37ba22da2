"""Tells whether what an operator needs is installed, without the seconds that importing it takes."""

from __future__ import annotations

import ast
import os
import re
import sys

TASK_DECORATOR = re.compile(r"(?:airflow\.(?:sdk|decorators|sdk\.definitions\.decorators)\.)?task\.(\w+)")
# Airflow 2 has the standard provider built in, and Airflow 3 depends on it.
PROVIDER = re.compile(
    r"airflow\.providers\.(?!standard\b)(?:(?:apache|atlassian|cncf|common|dbt|microsoft)\.)?\w+"
)
DECORATORS_PROVIDERS = {
    "docker": "docker",
    "kubernetes": "cncf.kubernetes",
    "kubernetes_cmd": "cncf.kubernetes",
    "pyspark": "apache.spark",
    "sftp_sensor": "sftp",
    "snowpark": "snowflake",
    "sql": "common.sql",
}


def lacking_packages(path: str) -> list[str]:
    """By their names on PyPI."""
    providers = {match[0] for match in map(PROVIDER.match, _modules_behind(path)) if match}
    lacking = [name.replace(".", "-") for name in sorted(providers) if _find(name, "") is None]
    has_airflow = _find("airflow.__init__", ".py") is not None
    return [f"apache-{name}" for name in ([] if has_airflow else ["airflow"]) + lacking]


def _modules_behind(path: str) -> list[str]:
    decorator = TASK_DECORATOR.fullmatch(path)
    if decorator:
        return [f"airflow.providers.{DECORATORS_PROVIDERS.get(decorator[1], 'standard')}"]
    if path.startswith("airflow."):
        return [path]
    module = path.rpartition(".")[0]
    file = _find(module, ".py") or _find(f"{module}.__init__", ".py")
    return _imported_by(file) if file else []


def _imported_by(file: str) -> list[str]:
    """Only what it imports whatever happens, so nothing under an `if` or a `try`."""
    try:
        with open(file, "rb") as source:
            statements = ast.parse(source.read()).body
    except (OSError, SyntaxError, ValueError):
        # Importing it will tell why.
        return []
    modules = [alias.name for each in statements if isinstance(each, ast.Import) for alias in each.names]
    return modules + [each.module or "" for each in statements if isinstance(each, ast.ImportFrom)]


def _find(module: str, extension: str) -> str | None:
    places = (os.path.join(folder, *module.split(".")) + extension for folder in sys.path)
    return next(filter(os.path.exists, places), None)
