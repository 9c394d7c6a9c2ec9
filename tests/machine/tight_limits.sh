#!/bin/bash
# Under any limit on its memory a run succeeds or says why not. Neither a crash nor the OpenMP
# runtime may end it.
set -euo pipefail

export PATH=$DROVE_BUILD:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if ! (ulimit -v 200000 && drove --version) &>/dev/null; then
    echo "skipped: this build needs more addresses than that, as one with a sanitizer does"
    exit 77
fi

drove generate ratings --rows 20000 -o ratings --quiet
ulimit -S -s 8192

for limit in -v -d; do
    for kilobytes in $(seq 100000 25000 400000); do
        status=0
        (
            ulimit $limit "$kilobytes"
            exec drove train ratings --model mf --mode hogwild --threads 16 --epochs 1 --quiet
        ) >result 2>messages || status=$?

        # The stacks take 120 MB, and 300 MB are plenty.
        if ((status > 1 || (status == 1 && kilobytes >= 300000))) ||
            grep -qv '^drove: ' messages; then
            echo "ulimit $limit $kilobytes gave status $status: $(cat messages)"
            exit 1
        fi
    done
done
