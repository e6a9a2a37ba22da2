# The Python of a user who has followed the README of the countries example.
uv venv --quiet --allow-existing --python python3 "$DAGFLEET_CI_TOOLS/boto3"
uv pip install --quiet --python "$DAGFLEET_CI_TOOLS/boto3/bin/python" -r examples/countries/requirements.txt
export BOTO3_VENV="$DAGFLEET_CI_TOOLS/boto3"
