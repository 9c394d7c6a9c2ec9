#!/bin/bash
# Under a launcher, drove scale gives one table, with the ranks and their time in communication.
# shellcheck source=tests/mpi/common.sh
source "$DROVE_SOURCE/tests/mpi/common.sh"

drove generate sparse --rows 600 -o rows
on 2 drove scale rows --threads 1 --mode sync,local --rows 100,401 --epochs 2 --repeats 1 \
    --csv - >study.csv

awk -F, '
    NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
    $at["ranks"] == 2 && $at["communication_share"] > 0 && $at["rows"] == (NR % 2 ? 401 : 100) {
        sound++
    }
    END { exit !(NR == 5 && sound == 4) }' study.csv || fail "$(<study.csv)"
