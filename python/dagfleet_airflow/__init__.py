"""What the exported DAG files need beside Airflow. `dagfleet export airflow` copies this package."""

from .code import PROJECT, in_project, load
from .context import describe
from .foreign import arguments, decorated
from .functions import callback, calling, hook
from .lanes import Lanes
from .operators import (
    as_env,
    as_json,
    download_from_s3,
    export_idempotency_key,
    from_json,
    not_empty,
    require_one_success,
)
from .tagged import Stream
from .templates import Expression, Template, from_env
from .values import Later, Output, Text, Variable, as_data, build

__all__ = [
    "PROJECT",
    "Expression",
    "Lanes",
    "Later",
    "Output",
    "Stream",
    "Template",
    "Text",
    "Variable",
    "arguments",
    "as_data",
    "as_env",
    "as_json",
    "build",
    "callback",
    "calling",
    "decorated",
    "describe",
    "download_from_s3",
    "export_idempotency_key",
    "from_env",
    "from_json",
    "hook",
    "in_project",
    "load",
    "not_empty",
    "require_one_success",
]
