#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"
if ! python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update
  apt-get install -y python3-venv
fi
@@{install}# Environments of our own, since Gradescope's harness needs the system's Python as it is.
wanted=(@@wheel)
if ! python@@python -m venv ../venv 2>/dev/null; then # the instructor's, which uv can download
  python3 -m venv ../uv
  { ../uv/bin/pip install --quiet uv &&
    UV_PYTHON_INSTALL_DIR=$PWD/../python ../uv/bin/uv venv --clear --seed --python @@python ../venv; } ||
    python3 -m venv --clear ../venv
fi
if ! ../venv/bin/pip install "${wanted[@]}"; then
  echo "The pinned libraries do not install for $(../venv/bin/python -V), so earlier ones are taken." >&2
  ../venv/bin/pip install "${wanted[@]/==/<=}"
fi
