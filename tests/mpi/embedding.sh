#!/bin/bash
# A program that hands the library its communicator.
# shellcheck source=tests/mpi/common.sh
source "$DROVE_SOURCE/tests/mpi/common.sh"

drove generate sparse --rows 1000 --features 200 -o rows --quiet
drove generate dense --rows 500 --classes 3 -o grid --quiet
drove generate ratings --rows 1000 --users 40 --items 30 -o triples --quiet
drove pack rows -o packed --quiet

on 3 "$DROVE_BUILD/tests/mpi/embedding"
