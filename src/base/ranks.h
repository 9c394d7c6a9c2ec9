/* The processes of one run, behind a table of functions so that only src/mpi knows MPI.
 * A NULL `struct ranks *` is a process on its own.
 *
 * Sums and gatherings are collective: all ranks make the same calls in the same order. Every call
 * comes from the thread that started the run. A broken link ends the whole job, so none returns a
 * failure. */
#ifndef DROVE_BASE_RANKS_H
#define DROVE_BASE_RANKS_H

#include "base/error.h"

#include <stdint.h>

enum summand {
    SUM_FLOATS,
    SUM_DOUBLES,
    SUM_INT64S,
    SUM_UINT32S,
    LARGEST_OF_DOUBLES,
};

#define MOST_MESSAGE_BYTES ((size_t)INT32_MAX)

/* Bytes on their way to or from one other rank. Those on one channel arrive in order. */
struct message {
    size_t peer;
    size_t channel; /* below 32,768 */
    void *bytes;
    size_t size;       /* for a receiver, the room that there is */
    void *transfer[2]; /* the carrier's own */
};

struct ranks {
    size_t index;
    size_t count;
    size_t index_on_host; /* among the ranks that share this one's CPUs */
    size_t count_on_host;
    void *context;

    /* In place, element by element; every rank receives the same bits. */
    void (*sum)(void *context, void *values, size_t count, enum summand type);

    /* Everyone's bytes, end to end in rank order. `sizes` has one entry a rank. */
    void (*gather)(void *context, const void *own, const size_t *sizes, void *all);

    /* These return at once. A message's bytes must be left alone until it has passed. */
    void (*send)(void *context, struct message *message);
    void (*receive)(void *context, struct message *message);
    bool (*has_passed)(void *context, struct message *message);
};

static inline size_t rank_index(const struct ranks *ranks)
{
    return ranks != NULL ? ranks->index : 0;
}

static inline size_t rank_count(const struct ranks *ranks)
{
    return ranks != NULL ? ranks->count : 1;
}

static inline void sum_over_ranks(const struct ranks *ranks, void *values, size_t count,
                                  enum summand type)
{
    if (rank_count(ranks) > 1) {
        ranks->sum(ranks->context, values, count, type);
    }
}

/* True if every rank succeeded. Otherwise all receive the error of the first that failed,
 * which ends with its rank unless that is 0. Call it between anything that can fail on one rank
 * alone and the next collective. */
bool drove_ranks_agree(const struct ranks *ranks, bool succeeded, drove_error *error);

/* The same, in a form from which a static analyser sees that true implies `succeeded`. */
static inline bool ranks_agree(const struct ranks *ranks, bool succeeded, drove_error *error)
{
    return drove_ranks_agree(ranks, succeeded, error) && succeeded;
}

#endif
