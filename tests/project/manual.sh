#!/bin/bash
# Runs the commands that the manual shows. The ```sh blocks of a page make one script, which runs
# in an empty folder and stops at its first failure.
set -euo pipefail
shopt -s nullglob

if [[ -n ${DROVE_SKIP_MANUAL-} ]]; then
    echo "skipped: DROVE_SKIP_MANUAL is set"
    exit 77
fi

export PATH=$DROVE_BUILD:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

commands_of() {
    awk '/^ *```/ { inside = ($1 == "```sh"); indent = index($0, "`"); next }
         inside   { print substr($0, indent) }' "$1"
}

status=0
pages=0
for page in "$DROVE_SOURCE"/README "$DROVE_SOURCE"/docs/*.md; do
    name=${page##*/}
    commands_of "$page" >"$scratch/$name.sh"
    [[ -s $scratch/$name.sh ]] || continue

    mkdir "$scratch/$name"
    pages=$((pages + 1))
    if (cd "$scratch/$name" && bash -ex "../$name.sh" </dev/null &>"../$name.log"); then
        echo "$name: passed"
    else
        echo "$name: failed"
        tail -n 30 "$scratch/$name.log"
        status=1
    fi
done

((pages > 0))
exit $status
