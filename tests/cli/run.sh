#!/bin/bash
# Tests of the program as people and scripts use it. Arguments go to unittest, as in: -k resume
exec python3 -B -m unittest discover --start-directory "$DROVE_SOURCE/tests/cli" "$@"
