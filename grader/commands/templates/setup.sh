#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"
if ! python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update
  apt-get install -y python3-venv
fi
@@{install}# An environment of its own, since Gradescope's harness needs the system's Python as it is.
python3 -m venv ../venv
../venv/bin/pip install @@wheel
