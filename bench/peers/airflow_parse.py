"""Parse a DAG folder as Airflow does, and write the DAG ids to a file. No database is opened."""

import json
import sys
from pathlib import Path

from airflow.models.dagbag import DagBag

bag = DagBag(dag_folder=sys.argv[1], include_examples=False)
if bag.import_errors:
    sys.exit(str(bag.import_errors))
Path(sys.argv[2]).write_text(json.dumps(list(bag.dags)), encoding="utf-8")
