#!/bin/bash
# Several ranks learn what one does.
# shellcheck source=tests/mpi/common.sh
source "$DROVE_SOURCE/tests/mpi/common.sh"

# objective RANKS DATA OPTION...
objective() {
    on "$1" drove train "${@:2}" --json --quiet | number objective
}

# agree TOLERANCE RANKS DATA OPTION...: with a process on its own.
agree() {
    local alone together

    alone=$(drove train "${@:3}" --json --quiet | number objective)
    together=$(objective "${@:2}")
    holds "abs($together - $alone) < $1"
}

drove generate sparse --rows 2001 --features 100 --noise 0.5 -o shuffled --quiet
drove generate dense --rows 200 --classes 3 -o grid --quiet
sort -s -n -k1,1 shuffled >sorted
printf '1 1:1 2:2\n-1 1:-1\n' >two-rows

# Only the last row has this category and this class, so only one rank holds them.
awk 'BEGIN { print "size,colour,label"
             for (i = 0; i < 60; i++) print (i % 7 ? i : "") "," (i % 5 ? "red" : "blue") "," (i < 30 ? "a" : "b")
             print "1000,green,c" }' >table

# Full-batch descent is the same sum, however the rows are divided.
descent=(--batch all --optimizer sgd --epochs 30)
agree 1e-6 2 sorted "${descent[@]}" --lr 1 --l2 1e-2
agree 1e-6 3 sorted "${descent[@]}" --lr 1 --l2 1e-2
agree 1e-6 3 table "${descent[@]}" --lr 0.5 --class-weight balanced
agree 1e-5 3 grid "${descent[@]}" --lr 0.1 --model mlp --hidden 5
agree 1e-6 3 two-rows "${descent[@]}" --lr 0.5 --check-gradient

optimum=$(drove train sorted --l2 1e-3 --batch all --epochs 2000 --json --quiet | number objective)
holds "abs($(objective 4 sorted --l2 1e-3 --batch 128 --epochs 20) - $optimum) < 1e-3"
holds "abs($(objective 4 sorted --l2 1e-3 --mode local --epochs 20) - $optimum) < 5e-3"
holds "abs($(objective 2 sorted --l2 1e-3 --mode hogwild --epochs 20) - $optimum) < 5e-3"
holds "abs($(objective 4 sorted --l2 1e-3 --mode downpour --epochs 20) - $optimum) < 5e-3"
holds "abs($(objective 2 sorted --l2 1e-3 --mode downpour --optimizer adarevision --threads 2 \
    --epochs 20) - $optimum) < 5e-3"

# An update: the ranks agree on what is new, and on the curvature that they keep.
head -n 50 table >early
drove train early -o first --quiet
agree 1e-6 3 table --update first
on 3 drove train early -o first-of-three --quiet
holds "abs($(objective 1 table --update first-of-three) - $(objective 1 table --update first)) < 1e-5"

# One rank writes, and what it reports is of all rows.
on 2 drove train sorted --validate shuffled --batch 32 --epochs 3 --log log -o model --json \
    >result 2>progress
holds "$(wc -l <result) == 1 && $(wc -l <log) == 3 && $(number rows <result) == 2001"
holds "$(grep -c 'read 2,\?001 rows' progress) == 1"
holds "abs($(tail -n 1 log | number validation_loss) - \
    $(drove eval model shuffled --json | number loss)) < 1e-6"

# A command that does not span ranks runs once.
on 2 drove predict model shuffled >predictions
drove predict model shuffled | cmp - predictions
