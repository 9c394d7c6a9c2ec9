#!/bin/bash
# The libraries keep to their own names, and call nothing that belongs to the host program.
set -euo pipefail
cd "$DROVE_BUILD/.libs"

status=0

# Fails the test if any names come in.
refuse() {
    local names
    names=$(sort -u)
    if [[ -n $names ]]; then
        printf '%s:\n%s\n' "$1" "$names"
        status=1
    fi
}

# Without the names that compilers add for OpenMP and the sanitizers.
defined_in() {
    nm --defined-only --extern-only --portability "$@" | awk 'NF > 1 && $1 !~ /^(__|\.)/ {print $1}'
}

called_by() {
    nm --undefined-only --portability "$1" | awk 'NF > 1 {print $1}'
}

ends_the_process='exit|_exit|_Exit|quick_exit|abort|__assert_fail'
prints='(__)?v?printf(_chk)?|puts|putchar|perror|stderr'
global_state='s?rand|s?random|[dlms]rand48|strtok|setlocale|setenv|putenv|signal|sigaction'
openmp_settings='omp_set_(num_threads|dynamic|nested|max_active_levels|schedule)'

for archive in libdrove*.a; do
    defined=$(defined_in "$archive")
    grep -q '^drove_' <<<"$defined"

    refuse "$archive defines, without the prefix" < <(grep -v '^drove_' <<<"$defined")
    refuse "$archive uses" < <(called_by "$archive" |
        grep -xE "$ends_the_process|$prints|$global_state|$openmp_settings")
done
refuse "libdrove.a needs MPI" < <(called_by libdrove.a | grep -E '^(MPI|ompi)_')

if [[ -e libdrove.so ]]; then
    declared=$(grep -oE '\bdrove_[a-z_0-9]+\(' "$DROVE_SOURCE/include/drove.h" | tr -d '(' | sort -u)
    exported=$(defined_in --dynamic libdrove.so | sort -u)

    refuse "libdrove.so exports more than drove.h declares" \
        < <(comm -13 <(echo "$declared") <(echo "$exported"))
    refuse "libdrove.so lacks" \
        < <(comm -23 <(echo "$declared") <(echo "$exported") | grep -Fx -f <(defined_in libdrove.a))
fi
exit $status
