#!/bin/bash
# Under a cgroup no allocation fails: the process is killed when it uses the pages. So a run that
# would not fit has to be refused by drove's own count. The limit here is only pretended.
set -euo pipefail

export PATH=$DROVE_BUILD:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# within MEGABYTES COMMAND...: in a mount namespace of its own, with files for either cgroup version.
within() {
    # shellcheck disable=SC2016
    unshare --map-root-user --mount sh -ec '
        mount -t tmpfs none /sys/fs/cgroup
        mkdir /sys/fs/cgroup/memory
        echo "$0"000000 | tee /sys/fs/cgroup/memory.high >/sys/fs/cgroup/memory/memory.limit_in_bytes
        exec "$@"' "$@"
}

if ! within 1 true 2>/dev/null; then
    echo "skipped: no mount namespace can be made here"
    exit 77
fi

# refused MEGABYTES ARGUMENT...
refused() {
    if within "$1" drove train "${@:2}" --max-seconds 0.01 --quiet 2>messages ||
        ! grep -q '^drove: not enough memory' messages; then
        echo "not refused within $1 MB: ${*:2}: $(cat messages)"
        exit 1
    fi
}

drove generate ratings --rows 50 --users 5 --items 5 -o ratings --quiet
drove generate sparse --rows 2000 --features 2000 -o sparse --quiet
seq 10000 | awk '{ print $1, $1 % 500 + 1 ":1" }' >classes

refused 130 ratings --model mf --rank 1000000
refused 100 classes --task classify --threads 2
refused 40 sparse --reduce clause --threads 256

within 2000 drove train sparse --reduce clause --threads 7 --epochs 1 --quiet
