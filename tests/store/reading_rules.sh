#!/bin/bash
# A model keeps the rules by which its data was read: offsets, letter case and encoding. The rows
# follow  y = 1700000000 + (tick - 1700000000000) / 500 + 3 for each capital in the gene,  exactly.
set -euo pipefail
export PATH=$DROVE_BUILD:$PATH LC_ALL=C

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# rows FIRST COUNT, in Latin-1.
rows() {
    printf 'tick,g\350ne,y\n'
    awk -v first="$1" -v count="$2" 'BEGIN {
        split("aa Aa AA", genes)
        for (i = first; i < first + count; i++) {
            tick = i * 7919 % 20000
            printf "%.0f,%s,%.3f\n", 1.7e12 + tick, genes[i % 3 + 1], 1.7e9 + tick / 500 + 3 * (i % 3)
        }
    }'
}

# are_right: standard input holds the label of each row of test.csv, to within 0.1.
are_right() {
    paste -d, - <(tail -n +2 test.csv) |
        awk -F, '!(($1 - $4) ^ 2 < 0.01) { print "differ:", $0; bad = 1 } END { exit bad || NR != 9 }'
}

rows 0 300 >train.csv
rows 307 9 >test.csv
options=(--l2 0 --epochs 200 --quiet)

echo "a model file of version 2, and a new one"
drove train train.csv --encoding latin1 "${options[@]}" -o model
for model in "$DROVE_SOURCE/tests/store/version-2/reading-rules.model" model; do
    head -c 200 "$model" | grep -ac '"version":"2"'
    drove predict "$model" test.csv | are_right
done
drove eval model test.csv --json | grep -oP '"rmse": \K[-+.e0-9]+' |
    awk '{ rmse = $1 } END { exit !(rmse > 0 && rmse < 0.1) }'

echo "packed data, whose own offsets are others"
drove pack test.csv --encoding latin1 -o test.pack
drove predict model test.pack | are_right
drove pack train.csv --encoding latin1 -o train.pack
drove train train.pack "${options[@]}" -o from-pack
cmp model from-pack

echo "going on from the model"
rows 1000 100 >more.csv
drove train more.csv --encoding latin1 --init model "${options[@]}" -o later
drove predict later test.csv | are_right
