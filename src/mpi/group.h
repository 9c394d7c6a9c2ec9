/* The table of base/ranks.h, over an MPI communicator. This layer calls nothing in libdrove, whose
 * shared form hides all but the public functions. */
#ifndef DROVE_MPI_GROUP_H
#define DROVE_MPI_GROUP_H

#include "base/ranks.h"
#include "mpi/shared_sum.h"

#include <drove_mpi.h>

struct drove_group {
    struct ranks ranks;
    MPI_Comm communicator; /* a duplicate of the caller's */
    struct shared_sum shared;

    /* MPI counts in int, so more bytes than this go in several calls. */
    size_t most_bytes;

    int *sizes; /* [ranks], for gathering */
    int *offsets;
};

#endif
