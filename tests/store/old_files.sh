#!/bin/bash
# Files that an earlier drove wrote still work. Never write those of version-1 again: a change that
# breaks this test breaks users' files. The expected predictions were computed with NumPy, from the
# model files and the formulas in docs/file-formats.md.
set -euo pipefail
export PATH=$DROVE_BUILD:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$DROVE_SOURCE/tests/store/version-1"

# close FILE FILE: the same count of numbers, each within 1e-5 of its partner.
close() {
    paste <(tr " " "\n" <"$1") <(tr " " "\n" <"$2") |
        awk 'NF != 2 || !(($1 - $2) ^ 2 < 1e-10) { print "differ:", $0; bad = 1 }
             END { exit bad || NR == 0 }'
}

# check NAME TRAINING-OPTIONS PREDICTION-OPTION...
check() {
    local options data

    read -ra options <<<"$2"
    for data in "$1.data" "$1.pack"; do
        echo "$1.model on $data"
        drove predict "$1.model" "$data" "${@:3}" --quiet >"$scratch/predictions"
        close "$scratch/predictions" "$1.expected"
    done

    # Training also reads what prediction does not: targets, weights and frequencies.
    drove train "$1.data" "${options[@]}" --epochs 3 -o "$scratch/parsed" --quiet
    drove train "$1.pack" "${options[@]/--weight=*/--quiet}" --epochs 3 -o "$scratch/mapped" --quiet
    cmp "$scratch/parsed" "$scratch/mapped"
}

check sparse "" --probabilities
check table --weight=count --probabilities
check ratings --model=mf
check images "--model=pca --rank=2"

echo "a checkpoint from the middle of a run"
drove train sparse.data --model logistic --scale none --l2 0.01 --l1 0.001 --optimizer adam \
    --momentum 0.9 --lr 0.001 --schedule linear --batch 8 --sampling shuffle --seed 1 \
    --epochs 200 --average --resume sparse.checkpoint --log "$scratch/log" --json --quiet \
    >"$scratch/result"
head -n 1 "$scratch/log" | grep '"epoch": 120,'

# What the unbroken run ended with.
close <(grep -oP '"objective": \K[.0-9]+' "$scratch/result") <(echo 0.6697028)
