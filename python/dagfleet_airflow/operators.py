"""The little that dagfleet's operators do beyond Airflow's classes."""

from __future__ import annotations

import json
import os

from .code import in_project
from .compat import Context, Loose, from_airflow, task_states
from .context import idempotency_key


def as_json(value: Loose) -> Loose:
    """Text and bytes stay as they are."""
    if isinstance(value, (str, bytes)):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=_as_text)


def _as_text(value: Loose) -> Loose:
    if isinstance(value, set):
        return list(value)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def from_json(value: Loose) -> Loose:
    return json.loads(value) if isinstance(value, str) else value


def as_env(variables: Context) -> dict[str, str]:
    def text(value: Loose) -> str:
        written = as_json("" if value is None else value)
        return str(json.loads(written) if written is not value and written.startswith('"') else written)

    return {name: text(value) for name, value in variables.items()}


def not_empty(name: str, value: Loose) -> Loose:
    if value is None or value == "":
        raise ValueError(f"{name} came out empty, which would delete more keys than was meant")
    return value


def download_from_s3(
    s3_key: str,
    filename: str,
    s3_bucket: str | None = None,
    aws_conn_id: str = "aws_default",
    region_name: str | None = None,
    verify: bool | str | None = None,
) -> str:
    from airflow.providers.amazon.aws.hooks.s3 import S3Hook

    s3 = S3Hook(aws_conn_id=aws_conn_id, region_name=region_name, verify=verify)
    bucket, key = s3.get_s3_bucket_key(s3_bucket, s3_key, "s3_bucket", "s3_key")
    path = os.path.abspath(in_project(filename))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    s3.get_conn().download_file(bucket, key, path)
    return path


def export_idempotency_key(context: Context) -> None:
    """Puts it in the environment of the task's command, whether or not `env` replaces that."""
    variable = {"DAGFLEET_IDEMPOTENCY_KEY": idempotency_key(context["ti"])}
    os.environ.update(variable)
    if context["task"].env is not None:
        context["task"].env = {**context["task"].env, **variable}


def require_one_success(context: Context) -> None:
    """Under `all_done`, this makes the rule `all_done_min_one_success`, which Airflow 2 lacks."""
    upstream = list(context["task"].upstream_task_ids)
    states = task_states(context, upstream)
    index = context["ti"].map_index
    in_lane = [states.get(f"{task_id}_{index}") for task_id in upstream]
    is_in_lane = context["task"].get_closest_mapped_task_group() is not None
    found = in_lane if is_in_lane else list(states.values())
    if "skipped" in found:
        raise from_airflow("AirflowSkipException")("A task before this one was skipped")
    if found and "success" not in found:
        raise from_airflow("AirflowFailException")("No task before this one succeeded")
