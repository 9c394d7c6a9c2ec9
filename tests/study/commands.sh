#!/bin/bash
# generate, inspect, tune and scale, as a user runs them.
set -euo pipefail

export PATH=$DROVE_BUILD:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED in ${FUNCNAME[-2]}: $*" >&2
    exit 1
}

equal() {
    [[ $1 == "$2" ]] || fail "'$1' is not '$2'"
}

# refused PART-OF-MESSAGE WORD...
refused() {
    local status=0

    drove "${@:2}" >/dev/null 2>message || status=$?
    equal "$status" 2
    grep -qF -- "$1" message || fail "'$1' is not in: $(<message)"
}

# column NAME FILE: its values, separated by spaces.
column() {
    awk -F, -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) place = i; if (!place) exit 1; next }
        { printf "%s%s", (NR > 2 ? " " : ""), $place }' "$2"
}

presets_have_their_shapes() {
    equal "$(drove generate sparse --preset rcv1 --shrink 10000 -o rcv1 --json)" \
        '{"rows": 78, "test_rows": 0, "features": 472, "classes": 2}'
    equal "$(awk '{ rows[NF - 1]++ } END { print rows[75] }' rcv1)" 78
    equal "$(drove generate ratings --preset netflix --shrink 10000 |
        awk '!users[$1]++ { u++ } !items[$2]++ { i++ } END { print NR, u, i }')" '10000 48 178'
    refused 'does not apply' generate dense --nonzeros 3
}

test_rows_continue_the_training_rows() {
    drove generate sparse --rows 30 -o first --test second --test-rows 20
    cat first second | cmp - <(drove generate sparse --rows 50)
    if drove generate sparse --rows 30 --seed 2 | cmp -s - first; then
        fail 'the seed changes nothing'
    fi
}

the_suggested_command_runs_whatever_the_names() {
    local name label=$'--it\'s a $label'

    for name in 'two words.csv' "it's \"quoted\"" $'$HOME; `pwd` *' -dash $'new\nline' $'caf\xe9'; do
        printf '%s\n' "$label,x" 1,0.5 0,-0.5 1,0.7 0,-0.2 >"./$name"
        drove inspect --label="$label" -- "$name" | sed '1,/^To train:/d' >suggestion
        sh suggestion &>/dev/null || fail "$(<suggestion)"
        drove inspect model.drove | grep -F -- "$label: label" >/dev/null || fail "$name"
        rm model.drove
    done
}

# price = 3 size - 50 rooms + 7, and size varies far more.
a_model_shows_its_weights_by_name_in_the_files_units() {
    awk 'BEGIN { print "rooms,size,price"
                 for (i = 0; i < 200; i++) print i % 3 "," 5 * i "," 15 * i - 50 * (i % 3) + 7 }' \
        >houses.csv
    drove train houses.csv --label price --l2 0 -o houses.drove --quiet >/dev/null
    equal "$(drove inspect houses.drove | tail -n 2 | awk '{ printf "%s %.0f ", $1, $2 }')" \
        'size 3 rooms -50 '
}

inspect_notices_ratings_that_were_read_as_a_table() {
    drove generate ratings --rows 500 --users 20 --items 10 -o ratings
    drove inspect ratings --model mf >report
    grep -qF '20 users and 10 items' report || fail "$(<report)"
    drove inspect ratings &>report
    grep -qF -- '--model mf' report || fail "$(<report)"
}

tune_saves_what_train_would_on_any_team() {
    local threads best

    for threads in 1 3; do
        drove tune rows --l2 1e-4,1e-1 --batch 4,64 --epochs 3 --folds 2 --threads $threads \
            -o "tuned-$threads" --quiet >"table-$threads"
    done
    cmp table-1 table-3
    cmp tuned-1 tuned-3

    read -ra best < <(sed -n 's/^best by validation loss://p' table-1)
    drove train rows "${best[@]}" --epochs 3 -o trained --quiet >/dev/null
    cmp trained tuned-1

    refused 'there are 400' tune rows --folds 401
    refused 'would overwrite an input' tune rows -o rows
}

tune_warns_of_trials_that_stop_short() {
    drove tune rows --l2 1e-4,1e-3 --max-seconds 1e-9 --quiet >/dev/null 2>messages
    grep -q '2 of 2 trials stopped short of the tolerance, the best among' messages || fail "$(<messages)"

    drove tune rows --l2 1e-4,1e-3 --quiet >/dev/null 2>messages
    drove tune rows --l2 1e-4,1e-3 --epochs 1 --quiet >/dev/null 2>>messages
    equal "$(<messages)" ''
}

scale_compares_reductions_and_hot_copies_by_default() {
    drove scale rows --threads 1,3 --epochs 2 --repeats 1 --csv study.csv >table
    equal "$(column mode study.csv)" 'sync sync sync sync hogwild hogwild hogwild hogwild'
    equal "$(column reduce study.csv)" 'ordered ordered clause clause    '
    equal "$(column hot study.csv)" '    0 0 auto auto'
    equal "$(column threads study.csv)" '1 3 1 3 1 3 1 3'
    grep -q '^best: --mode' table || fail "$(<table)"

    drove scale rows --threads 1 --pin compact,none --epochs 1 --repeats 1 --csv - >pins
    equal "$(column pin pins)" 'compact none'
    refused '.png, .svg or .pdf' scale rows --plot figure.bmp
}

scale_draws_its_three_panels() {
    local text

    command -v gnuplot >/dev/null || return 0
    drove scale rows --threads 1,2 --mode sync,locked --epochs 2 --repeats 1 --plot a.svg >/dev/null
    for text in Speed-up ideal Convergence target 'Where the time goes' 'locked ×2'; do
        grep -qF "$text" a.svg || fail "the figure lacks '$text'"
    done
}

the_critical_path_marks_its_predictions_and_counts_traffic() {
    local mode bytes

    taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" \
        drove scale rows --critical-path --threads 1,3,7,64 --repeats 1 --csv path.csv >table
    equal "$(column predicted path.csv)" 'false true true true'
    equal "$(column objective path.csv | tr ' ' '\n' | sort -u | wc -l)" 1
    grep -q 'are predictions' table || fail "$(<table)"

    for mode in sync hogwild locked local downpour; do
        drove scale rows --critical-path --mode $mode --epochs 1 --threads 1,7 --repeats 1 --csv - >b
        bytes=$(column shared_bytes_per_step b)
        [[ $bytes == '0 '[1-9]* ]] || fail "$mode fetches $bytes"
    done
    refused 'does not take --weak' scale rows --critical-path --weak
}

drove generate sparse --rows 400 --features 50 --nonzeros 5 -o rows

presets_have_their_shapes
test_rows_continue_the_training_rows
the_suggested_command_runs_whatever_the_names
a_model_shows_its_weights_by_name_in_the_files_units
inspect_notices_ratings_that_were_read_as_a_table
tune_saves_what_train_would_on_any_team
tune_warns_of_trials_that_stop_short
scale_compares_reductions_and_hot_copies_by_default
scale_draws_its_three_panels
the_critical_path_marks_its_predictions_and_counts_traffic
