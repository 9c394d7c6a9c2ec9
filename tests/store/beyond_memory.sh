#!/bin/bash
# A packed set of four times the memory limit trains as well as in memory, and within that limit.
set -euo pipefail
export PATH=$DROVE_BUILD:$PATH

limit_kb=24000
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# limited COMMAND...: also fails if, mapped files included, it holds more than the limit and its code.
limited() {
    (ulimit -d $limit_kb && /usr/bin/time -f %M -o peak "$@") &&
        echo "$(cat peak) KB at most: $*" >&2 &&
        (($(cat peak) < limit_kb + 8000))
}

accuracy() {
    drove eval "$1" test --json --quiet | grep -oP '"accuracy": \K[.0-9]+'
}

if ! limited drove --version &>/dev/null; then
    echo "skipped: GNU time is missing, or a sanitizer needs more than the limit"
    exit 77
fi

# Sorted by label, which is the hardest case for a shuffle by blocks.
drove generate sparse --rows 125000 --features 2000 --nonzeros 100 --test test --quiet >rows
{ grep '^-' rows && grep -v '^-' rows; } >sorted
drove pack sorted -o packed --quiet
(($(stat -c %s packed) > 4 * 1024 * limit_kb))

run=(drove train packed --epochs 2 --scale maxabs --threads 1 --quiet)
"${run[@]}" -o in-memory
limited "${run[@]}" -o in-windows --checkpoint checkpoint
limited drove predict in-windows rows -o predictions --threads 1 --quiet

awk -v whole="$(accuracy in-memory)" -v windows="$(accuracy in-windows)" \
    'BEGIN { print whole, windows; exit !(whole > 0.8 && windows > whole - 0.005) }'
