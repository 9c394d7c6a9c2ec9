/* A reduce-scatter and an all-gather, as in any allreduce, but with no message and no system call.
 * Every rank is the adder of one slice of the values, and has a cell for each slice:
 *
 *     give     copy each other slice into one's own cell for it
 *     add      add the others' cells for one's own slice to it, and write the total back into them
 *     collect  copy the totals out of one's own cells
 *
 * A slice is added by one rank alone, so all receive the same bits. A rank gives to and collects
 * from its own cells only, so it can start the next round while a slower one still collects. */
#include "mpi/shared_sum.h"

#include "base/sizes.h"

#include <string.h>

/* What all of one rank's cells hold. More values than this go in several rounds. */
#define ROUND_FLOATS ((size_t)1 << 18)

static float *cell_of(const struct shared_sum *shared, size_t giver, size_t adder)
{
    return shared->cells + (giver * shared->count + adder) * shared->cell_floats;
}

/* MPI's barrier yields the CPU when there are more ranks than cores. */
static void meet(const struct shared_sum *shared)
{
    MPI_Win_sync(shared->window);
    MPI_Barrier(shared->communicator);
    MPI_Win_sync(shared->window);
}

static void add(float *restrict totals, const float *restrict values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        totals[i] += values[i];
    }
}

static void sum_round(const struct shared_sum *shared, float *values, size_t count)
{
    const size_t self = shared->index;
    const struct range own = share_of(count, self, shared->count);

    for (size_t step = 1; step < shared->count; step++) {
        const size_t other = (self + step) % shared->count;
        const struct range slice = share_of(count, other, shared->count);

        memcpy(cell_of(shared, self, other), values + slice.first, slice.count * sizeof *values);
    }
    meet(shared);

    for (size_t step = 1; step < shared->count; step++) {
        add(values + own.first, cell_of(shared, (self + step) % shared->count, self), own.count);
    }
    for (size_t step = 1; step < shared->count; step++) {
        memcpy(cell_of(shared, (self + step) % shared->count, self), values + own.first,
               own.count * sizeof *values);
    }
    meet(shared);

    for (size_t step = 1; step < shared->count; step++) {
        const size_t other = (self + step) % shared->count;
        const struct range slice = share_of(count, other, shared->count);

        memcpy(values + slice.first, cell_of(shared, self, other), slice.count * sizeof *values);
    }
}

void drove_shared_sum(const struct shared_sum *shared, float *values, size_t count)
{
    const size_t most = shared->count * shared->cell_floats;

    for (size_t first = 0; first < count; first += most) {
        sum_round(shared, values + first, smaller(most, count - first));
    }
}

void drove_shared_sum_open(struct shared_sum *shared, MPI_Comm host, size_t index, size_t count)
{
    const size_t cell_floats = round_up(divide_up(ROUND_FLOATS, count), FLOATS_PER_LINE);
    float *own = NULL;
    MPI_Aint size = 0;
    int unit = 0;

    *shared = (struct shared_sum){
        .communicator = host,
        .index = index,
        .count = count,
        .cell_floats = cell_floats,
    };

    /* The ranks' parts lie end to end, from the first rank's on. */
    MPI_Comm_set_errhandler(host, MPI_ERRORS_RETURN);

    int opened = MPI_Win_allocate_shared((MPI_Aint)(count * cell_floats * sizeof *own), sizeof *own,
                                         MPI_INFO_NULL, host, &own, &shared->window) == MPI_SUCCESS;

    /* Sites often configure MPI with a transport that has no such windows. */
    MPI_Comm_set_errhandler(host, MPI_ERRORS_ARE_FATAL);
    MPI_Allreduce(MPI_IN_PLACE, &opened, 1, MPI_INT, MPI_LAND, host);
    if (!opened) {
        return;
    }
    MPI_Win_shared_query(shared->window, 0, &size, &unit, &shared->cells);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, shared->window);
}

void drove_shared_sum_close(struct shared_sum *shared)
{
    if (shared->cells != NULL) {
        MPI_Win_unlock_all(shared->window);
        MPI_Win_free(&shared->window);
    }
}
