#include "mpi/group.h"

#include "api/options.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"

#include <limits.h>
#include <sched.h>
#include <string.h>

#define MOST_BYTES ((size_t)1 << 30)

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

    MPI_Comm_split_type(group->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_split(host, binding_colour(), 0, &binding);
    find_place(binding, &group->ranks.index_on_host, &group->ranks.count_on_host);
    MPI_Comm_free(&binding);
    MPI_Comm_free(&host);
}

static bool check_usable(MPI_Comm communicator, drove_error *error)
{
    int started = 0;
    int ended = 0;
    int has_two_sides = 0;

    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended) {
        return FAIL(error, DROVE_BAD_OPTION, "drove_group_new: MPI is not running");
    }
    if (communicator != MPI_COMM_NULL) {
        MPI_Comm_test_inter(communicator, &has_two_sides);
    }
    return (communicator != MPI_COMM_NULL && !has_two_sides) ||
           FAIL(error, DROVE_BAD_OPTION, "drove_group_new needs an intracommunicator");
}

static void release(drove_group *group)
{
    MPI_Comm_free(&group->communicator);
    free(group->sizes);
}

/* The group starts on the stack, so that the ranks can agree on a failure to allocate it. */
static bool new_group(drove_group **result, MPI_Comm communicator, drove_error *error)
{
    drove_group group = {
        .ranks = {.context = &group, .sum = sum, .gather = gather},
        .most_bytes = MOST_BYTES,
    };

    if (MPI_Comm_dup(communicator, &group.communicator) != MPI_SUCCESS) {
        return FAIL(error, DROVE_SYSTEM, "MPI cannot duplicate the communicator");
    }
    MPI_Comm_set_errhandler(group.communicator, MPI_ERRORS_ARE_FATAL);
    find_place(group.communicator, &group.ranks.index, &group.ranks.count);
    find_neighbours(&group);

    drove_group *lasting = drove_allocate(1, sizeof *lasting, error);

    group.sizes = drove_allocate(2 * group.ranks.count, sizeof *group.sizes, error);
    if (!ranks_agree(&group.ranks, lasting != NULL && group.sizes != NULL, error)) {
        release(&group);
        free(lasting);
        return false;
    }
    group.offsets = group.sizes + group.ranks.count;
    group.ranks.context = lasting;
    *lasting = group;
    *result = lasting;
    return true;
}

drove_status drove_group_new(drove_group **group, MPI_Comm communicator, drove_error *error)
{
    drove_error unheard;
    drove_error *cause = error != NULL ? error : &unheard;

    if (group == NULL) {
        drove_fail(cause, DROVE_BAD_OPTION, "drove_group_new: group is NULL");
        return cause->status;
    }
    *group = NULL;
    return check_usable(communicator, cause) && new_group(group, communicator, cause)
               ? DROVE_OK
               : cause->status;
}

void drove_group_destroy(drove_group *group)
{
    if (group != NULL) {
        release(group);
        free(group);
    }
}

void drove_options_use_group(drove_options *options, const drove_group *group)
{
    if (options != NULL) {
        options->ranks = group != NULL ? &group->ranks : NULL;
    }
}
