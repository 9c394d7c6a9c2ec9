#!/bin/bash
# The collectives over real MPI.
# shellcheck source=tests/mpi/common.sh
source "$DROVE_SOURCE/tests/mpi/common.sh"

for ranks in 1 2 3 7; do
    on "$ranks" "$DROVE_BUILD/tests/mpi/group"
done

# With no shared windows, floats are summed by messages.
OMPI_MCA_osc=^sm on 3 "$DROVE_BUILD/tests/mpi/group"
