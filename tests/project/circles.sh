#!/bin/bash
# No source files call each other in a circle, and no folder outgrows a glance.
set -euo pipefail
export LC_ALL=C

most_files=17

# Lines of "symbol file", for the symbols that nm lists with these options.
symbols() {
    (cd "$DROVE_SOURCE" && find src -name '*.c') | while read -r source; do
        if [[ -e $DROVE_BUILD/${source%.c}.o ]]; then
            nm --portability "$@" "$DROVE_BUILD/${source%.c}.o" |
                awk -v file="$source" '$1 ~ /^drove_/ {print $1, file}'
        fi
    done | sort
}

calls=$(join -o 1.2,2.2 <(symbols --undefined-only) <(symbols --defined-only) | sort -u)
echo "$(wc -l <<<"$calls") pairs of a caller and a callee"
[[ -n $calls ]]
tsort <<<"$calls" >/dev/null

crowded=$(cd "$DROVE_SOURCE" && find src -name '*.c' -printf '%h\n' | sort | uniq -c |
    awk -v most=$most_files '$1 > most {print $2, "holds", $1, "files"}')
echo "$crowded"
[[ -z $crowded ]]
