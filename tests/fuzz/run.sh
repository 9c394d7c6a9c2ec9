#!/bin/bash
# Runs each libFuzzer target for SECONDS under AddressSanitizer and UBSan, one a core.
# Corpora are kept in build-fuzz/corpus. To repeat a finding: build-fuzz/fuzz_TARGET FILE.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! ${1-} =~ ^[1-9][0-9]*$ ]]; then
    echo "Usage: tests/fuzz/run.sh SECONDS [TARGET...]" >&2
    exit 2
fi
seconds=$1
shift

mapfile -t all < <(basename -s .c tests/fuzz/fuzz_*.c | sed 's/^fuzz_//')
(($# > 0)) || set -- "${all[@]}"

jobs=$(nproc)

write_seeds() {
    local target seed number=0

    mkdir -p "${all[@]/#/corpus/}"
    while read -r target seed; do
        number=$((number + 1))
        printf %b "$seed" >"corpus/$target/seed-$number"
    done < <(grep -v '^#' ../tests/fuzz/seeds.txt)
    CK_VERBOSITY=minimal ./seeds "$PWD/corpus"
}

fuzz() {
    local seconds=$1 target=$2

    if ! "./fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=20 \
        -artifact_prefix="$PWD/$target-" "corpus/$target" 2>"$target.log"; then
        grep -v '^#[0-9]' "$target.log" | tail -n 60
        echo "$target failed: see $PWD/$target.log"
        return 1
    fi
    echo "$target: $(grep '^Done' "$target.log")"
}

export -f fuzz
export UBSAN_OPTIONS=print_stacktrace=1

mkdir -p build-fuzz
cd build-fuzz
make --silent --jobs="$jobs" --file=../tests/fuzz/fuzzers.mk seeds "${@/#/fuzz_}"
write_seeds
printf '%s\n' "$@" | xargs -P "$jobs" -n 1 bash -c 'fuzz "$@"' bash "$seconds"
