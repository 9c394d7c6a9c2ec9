#include "mpi/group.h"

#include "api/options.h"
#include "base/random.h"
#include "base/sizes.h"
#include "mpi/messages.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES ((size_t)1 << 30)

/* Each rank takes a megabyte of shared memory, of which a container often has only 64. */
#define MOST_RANKS_SHARING 16

/* The MPI standard requires that all ranks receive identical results. */
static void sum(void *context, void *values, size_t count, enum summand type)
{
    const drove_group *group = context;
    const struct {
        MPI_Datatype element;
        size_t size;
        MPI_Op operation;
    } sums[] = {
        [SUM_FLOATS] = {MPI_FLOAT, sizeof(float), MPI_SUM},
        [SUM_DOUBLES] = {MPI_DOUBLE, sizeof(double), MPI_SUM},
        [SUM_INT64S] = {MPI_INT64_T, sizeof(int64_t), MPI_SUM},
        [SUM_UINT32S] = {MPI_UINT32_T, sizeof(uint32_t), MPI_SUM},
        [LARGEST_OF_DOUBLES] = {MPI_DOUBLE, sizeof(double), MPI_MAX},
    };
    const size_t most = group->most_bytes / sums[type].size;

    if (type == SUM_FLOATS && group->shared.cells != NULL) {
        drove_shared_sum(&group->shared, values, count);
        return;
    }
    for (size_t first = 0; first < count; first += most) {
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + first * sums[type].size,
                      (int)smaller(most, count - first), sums[type].element, sums[type].operation,
                      group->communicator);
    }
}

/* Gathers one stretch of `all`, to which each rank gives whatever part of its own lies there. */
static void gather_stretch(const drove_group *group, const size_t *sizes, char *all,
                           struct range stretch)
{
    const size_t end = stretch.first + stretch.count;
    size_t start = 0;

    for (size_t rank = 0; rank < group->ranks.count; rank++) {
        const size_t from = clamp(start, stretch.first, end);

        start += sizes[rank];
        group->offsets[rank] = (int)(from - stretch.first);
        group->sizes[rank] = (int)(clamp(start, stretch.first, end) - from);
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all + stretch.first, group->sizes, group->offsets,
                   MPI_BYTE, group->communicator);
}

static void gather(void *context, const void *own, const size_t *sizes, void *all)
{
    const drove_group *group = context;
    size_t total = 0;

    for (size_t rank = 0; rank < group->ranks.count; rank++) {
        if (rank == group->ranks.index && sizes[rank] > 0) {
            memmove((char *)all + total, own, sizes[rank]);
        }
        total += sizes[rank];
    }
    for (size_t first = 0; first < total; first += group->most_bytes) {
        gather_stretch(group, sizes, all,
                       (struct range){first, smaller(group->most_bytes, total - first)});
    }
}

/* The same for processes that may run on the same CPUs. */
static int binding_colour(void)
{
    uint64_t words[MAX_WORKERS / 8] = {0};
    uint64_t hash = 0;

    sched_getaffinity(0, sizeof words, (cpu_set_t *)words);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        hash = random_bits(hash, words[i]);
    }
    return (int)(hash % INT_MAX);
}

static void find_place(MPI_Comm communicator, size_t *index, size_t *count)
{
    int rank = 0;
    int size = 0;

    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &size);
    *index = (size_t)rank;
    *count = (size_t)size;
}

/* Ranks that the launcher bound to different CPUs keep them. Those with one binding must split it.
 */
static void find_neighbours(drove_group *group)
{
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm binding = MPI_COMM_NULL;
    int on_host = 0;

    MPI_Comm_split_type(group->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_split(host, binding_colour(), 0, &binding);
    find_place(binding, &group->ranks.index_on_host, &group->ranks.count_on_host);
    MPI_Comm_size(host, &on_host);
    MPI_Comm_free(&binding);
    MPI_Comm_free(&host);

    if ((size_t)on_host == group->ranks.count && on_host > 1 && on_host <= MOST_RANKS_SHARING) {
        drove_shared_sum_open(&group->shared, group->communicator, group->ranks.index,
                              group->ranks.count);
    }
}

static drove_status refuse(drove_error *error, drove_status status, const char *cause)
{
    if (error != NULL) {
        error->status = status;
        snprintf(error->message, sizeof error->message, "drove_group_new: %s", cause);
    }
    return status;
}

/* NULL if there is nothing wrong with it. */
static const char *fault_of(MPI_Comm communicator)
{
    int started = 0;
    int ended = 0;
    int has_two_sides = 0;

    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended) {
        return "MPI is not running";
    }
    if (communicator == MPI_COMM_NULL) {
        return "the communicator is null";
    }
    MPI_Comm_test_inter(communicator, &has_two_sides);
    return has_two_sides ? "an intercommunicator cannot be used" : NULL;
}

/* Takes over the communicator. NULL on all ranks if any is out of memory. */
static drove_group *new_group(MPI_Comm communicator)
{
    struct ranks ranks = {
        .sum = sum,
        .gather = gather,
        .send = drove_mpi_send,
        .receive = drove_mpi_receive,
        .has_passed = drove_mpi_has_passed,
    };

    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_ARE_FATAL);
    find_place(communicator, &ranks.index, &ranks.count);

    drove_group *group = malloc(sizeof *group);
    int *sizes = calloc(2 * ranks.count, sizeof *sizes);
    int allocated = group != NULL && sizes != NULL;

    MPI_Allreduce(MPI_IN_PLACE, &allocated, 1, MPI_INT, MPI_LAND, communicator);
    if (!allocated || group == NULL) {
        MPI_Comm_free(&communicator);
        free(sizes);
        free(group);
        return NULL;
    }
    ranks.context = group;
    *group = (drove_group){
        .ranks = ranks,
        .communicator = communicator,
        .most_bytes = MOST_BYTES,
        .sizes = sizes,
        .offsets = sizes + ranks.count,
    };
    find_neighbours(group);
    return group;
}

drove_status drove_group_new(drove_group **group, MPI_Comm communicator, drove_error *error)
{
    if (group == NULL) {
        return refuse(error, DROVE_BAD_OPTION, "group is NULL");
    }
    *group = NULL;

    const char *fault = fault_of(communicator);
    MPI_Comm duplicate = MPI_COMM_NULL;

    if (fault != NULL) {
        return refuse(error, DROVE_BAD_OPTION, fault);
    }
    if (MPI_Comm_dup(communicator, &duplicate) != MPI_SUCCESS) {
        return refuse(error, DROVE_SYSTEM, "MPI cannot duplicate the communicator");
    }
    *group = new_group(duplicate);
    return *group != NULL ? DROVE_OK : refuse(error, DROVE_NO_MEMORY, "out of memory");
}

void drove_group_destroy(drove_group *group)
{
    if (group != NULL) {
        drove_shared_sum_close(&group->shared);
        MPI_Comm_free(&group->communicator);
        free(group->sizes);
        free(group);
    }
}

void drove_options_use_group(drove_options *options, const drove_group *group)
{
    if (options != NULL) {
        options->ranks = group != NULL ? &group->ranks : NULL;
    }
}
