#!/bin/bash
# Installs the wheel into a fresh environment outside the checkout, and tests it there.
#
#     run.sh BUILD-FOLDER PYTHON [UNITTEST-OPTION...]
#
# The environment sees PYTHON's own NumPy, SciPy, pandas and scikit-learn.
set -euo pipefail

tests=$(cd "$(dirname "$0")" && pwd)
DROVE_BUILD=$(cd "$1" && pwd)
export DROVE_BUILD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$2" -m venv --system-site-packages --without-pip environment
environment/bin/python -m pip install --quiet --no-index --root-user-action=ignore \
    "$DROVE_BUILD"/drove-*.whl
environment/bin/python -B -m unittest discover --start-directory "$tests" "${@:3}"
