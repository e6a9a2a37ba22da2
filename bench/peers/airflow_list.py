"""Load a folder of YAML with dag-factory and write the DAG ids to a file. No database is opened."""

import json
import sys
from pathlib import Path

from dagfactory import load_yaml_dags

dags: dict[str, object] = {}
load_yaml_dags(dags, dags_folder=sys.argv[1])
Path(sys.argv[2]).write_text(json.dumps(list(dags)), encoding="utf-8")
