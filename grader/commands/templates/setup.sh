#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"
if ! python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update
  apt-get install -y python3-venv
fi
@@{install}# Environments of our own, since Gradescope's harness needs the system's Python as it is.
wanted=(@@wheel)
python=python@@python # the instructor's
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
  python3 -m venv ../uv
  export UV_PYTHON_INSTALL_DIR=$PWD/../python UV_HTTP_RETRIES=1
  ../uv/bin/pip install --quiet uv && ../uv/bin/uv python install --no-bin @@python &&
    python=$(../uv/bin/uv python find @@python) || python=python3
fi
"$python" -m venv ../venv
if ! ../venv/bin/pip install "${wanted[@]}"; then
  echo "The pinned libraries do not install for $("$python" -V), so earlier ones are taken." >&2
  ../venv/bin/pip install "${wanted[@]/==/<=}"
fi
