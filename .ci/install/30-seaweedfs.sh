# SeaweedFS from conda-forge, as a real S3 server.
if ! command -v weed >/dev/null; then
  if [ ! -x "$DAGFLEET_CI_TOOLS/seaweedfs/bin/weed" ]; then
    micromamba create --quiet -y -p "$DAGFLEET_CI_TOOLS/seaweedfs" -c conda-forge seaweedfs=4.18
  fi
  mkdir -p "$DAGFLEET_CI_TOOLS/bin"
  ln -sf "$DAGFLEET_CI_TOOLS/seaweedfs/bin/weed" "$DAGFLEET_CI_TOOLS/bin/"
  export PATH="$DAGFLEET_CI_TOOLS/bin:$PATH"
fi
