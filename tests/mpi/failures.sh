#!/bin/bash
# A failure on any rank ends all of them with one message, and loses no work.
# shellcheck source=tests/mpi/common.sh
source "$DROVE_SOURCE/tests/mpi/common.sh"

# refused STATUS MESSAGE RANKS COMMAND...
refused() {
    local status=0

    on "${@:3}" 2>messages || status=$?
    if ((status != $1)) || [[ $(grep '^drove: ' messages) != "drove: "$2 ]] ||
        (($(grep -c '^drove: ' messages) != 1)); then
        fail "${*:4} gave status $status and: $(cat messages)"
    fi
}

drove generate sparse --rows 2000 --features 100 --noise 0.5 -o rows --quiet
sed '$d' rows >fewer
sed '1000s/:/:x/' rows >damaged

refused 1 'damaged:1000: *' 3 drove train damaged
refused 1 'absent: cannot * (on rank 1)' 1 drove train rows : -np 1 drove train absent
refused 1 'the ranks have different training data*' 1 drove train rows : -np 1 drove train fewer
refused 2 'standard input reaches only one rank*' 2 drove train -
refused 1 'absent/model: *' 2 drove train rows -o absent/model
refused 1 '*diverged*' 2 drove train rows --model linear --optimizer sgd --lr 1e6 --batch 64
refused 1 '*diverged*' 3 drove train rows --model linear --optimizer sgd --lr 1e6 --mode downpour

# A rank is killed once there is a checkpoint, and three go on from where two were.
run=(rows --l2 1e-3 --batch all --optimizer sgd --lr 0.5 --epochs 80)
mkfifo log

# Nobody reads the log, and only a page of its pipe is free, so rank 0 stalls before the run can end.
exec 3<>log
head -c $((15 * 4096)) /dev/zero >&3
on 1 drove train "${run[@]}" --checkpoint saved --log log --quiet : \
    -np 1 sh -c 'echo $$ >victim; exec "$@"' sh \
    drove train "${run[@]}" --checkpoint saved --log log --quiet 2>messages &
launcher=$!
until [[ -e saved ]]; do
    kill -0 $launcher || fail "the run ended without a checkpoint: $(cat messages)"
    sleep 0.01
done
kill -KILL "$(cat victim)"

status=0
wait $launcher || status=$?
holds "$status != 0 && $status != 124"

on 3 drove train "${run[@]}" --resume saved --log resumed --json --quiet >result
holds "$(head -n 1 resumed | number epoch) > 1 && $(tail -n 1 resumed | number epoch) == 80"
holds "abs($(number objective <result) - \
    $(drove train "${run[@]}" --json --quiet | number objective)) < 1e-6"
