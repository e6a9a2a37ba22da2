# Ruff, mypy, and uv for the environments that other scripts make.
python3 -m venv "$DAGFLEET_CI_TOOLS/lint"
"$DAGFLEET_CI_TOOLS/lint/bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0 uv
mkdir -p "$DAGFLEET_CI_TOOLS/bin"
ln -sf "$DAGFLEET_CI_TOOLS"/lint/bin/{ruff,mypy,uv} "$DAGFLEET_CI_TOOLS/bin/"
export PATH="$DAGFLEET_CI_TOOLS/bin:$PATH"
