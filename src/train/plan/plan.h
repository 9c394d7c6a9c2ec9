/* All that is fixed about a run: the problem, the team's size, and how the mode divides the work.
 * It is made once, before the first step, and is const from then on. */
#ifndef DROVE_TRAIN_PLAN_PLAN_H
#define DROVE_TRAIN_PLAN_PLAN_H

#include "models/inverse_frequency.h"
#include "train/plan/ownership.h"
#include "train/plan/problem.h"
#include "train/plan/tiles.h"

/* How workers that take their own steps divide the rows and the weights. */
struct division {
    size_t chunk_rows; /* the most that a worker draws at once */
    size_t round_rows; /* of all ranks, between two averagings */

    /* Each worker's replica: the front of the flat vector, to this row of the embedding. */
    size_t replica_size;
    size_t replica_rows;
};

struct plan {
    const struct problem *problem;
    struct train_settings settings; /* the problem's, with what the team decides */
    const struct model *model;
    const struct kernels *kernels;
    const struct precision *precision;
    struct measures measures;

    const struct view *rows; /* this rank's training rows */
    size_t total_rows;       /* of all ranks */
    const struct ranks *ranks;
    size_t workers; /* of this rank */
    size_t total_workers;

    struct tiles tiles;
    struct ownership ownership; /* where workers share a sparse step */
    struct inverse_frequencies inverse_frequencies;
    struct division division;
};

/* For a team of `threads`. All ranks call it together; a failure is left in the pool. */
void drove_make_plan(struct plan *plan, const struct problem *problem, const struct job *job,
                     size_t threads, struct pool *pool);

/* Whether a step touches only some rows of the model's embedding. */
static inline bool is_sparse(const struct plan *plan)
{
    return has_embedding(plan->model, plan->rows);
}

/* SGD on one row at a time with at most an L2 penalty, which is what a model's fused steps do. */
bool drove_is_plain_descent(const struct train_settings *settings);

/* Fails the pool, before anything is taken, unless each worker can have this much. */
void drove_require_of_workers(const struct plan *plan, double bytes, struct pool *pool);

/* The most rows of a batch that can be this rank's. */
size_t drove_own_batch(const struct plan *plan);

/* The most entries in so many rows of a batch. */
size_t drove_batch_entries(const struct plan *plan, size_t rows);

/* The most columns that one step can touch, counting those of each rank anew. */
size_t drove_most_touched(const struct plan *plan);

#endif
