/* The sum of floats among ranks that are all on one host, through memory that they share. */
#ifndef DROVE_MPI_SHARED_SUM_H
#define DROVE_MPI_SHARED_SUM_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

struct shared_sum {
    MPI_Comm communicator;
    MPI_Win window;
    size_t index;
    size_t count;
    size_t cell_floats;
    float *cells; /* [giver x adder x cell_floats]; NULL if the ranks share no memory */
};

/* All three are collective. */
void drove_shared_sum_open(struct shared_sum *shared, MPI_Comm host, size_t index, size_t count);
void drove_shared_sum(const struct shared_sum *shared, float *values, size_t count);
void drove_shared_sum_close(struct shared_sum *shared);

#endif
