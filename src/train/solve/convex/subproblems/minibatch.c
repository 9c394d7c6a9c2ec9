/* Far from the optimum, a sample of the rows points the same way as all of them. The first passes,
 * which only find the weights' rough size, are therefore made on a sample, at a fraction of their
 * cost. Unlike SGD's small batches, it has work for a whole server between two barriers.
 *
 * It needs several rows for each feature, so wide data such as text has no start. */
#include "train/solve/convex/subproblems/minibatch.h"

#define ROWS_PER_FEATURE 8
#define FEWEST_ROWS ((size_t)1000)

/* The minibatch has one row of every so many. */
#define LEAST_STRIDE 6
#define MOST_STRIDE ((size_t)64)

/* The start ends when a pass gains less than this share of the minibatch's objective. */
#define LEAST_START_GAIN 0.01
#define MOST_START_PASSES 12

struct minibatch {
    struct view view;
    struct profile profile;
};

static size_t stride_of(const struct convex_problem *whole)
{
    const size_t wanted =
        larger(ROWS_PER_FEATURE * whole->view->data->schema.features, FEWEST_ROWS);

    return smaller(whole->profile->rows / wanted, MOST_STRIDE);
}

/* At a kink most of the work is on the rows' multipliers, of which a sample knows nothing. */
bool drove_minibatch_pays(const struct convex_problem *whole)
{
    return stride_of(whole) >= LEAST_STRIDE && whole->loss->expand != NULL &&
           whole->penalty.precisions == NULL;
}

bool drove_minibatch_problem(const struct convex_problem *whole, struct convex_problem *problem,
                             struct pool *pool)
{
    const size_t stride = stride_of(whole);
    const size_t count = divide_up(whole->view->count, stride);
    struct minibatch *minibatch = drove_pool_take(pool, 1, sizeof *minibatch);
    uint32_t *rows = drove_pool_take(pool, count, sizeof *rows);

    if (pool->failed) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        rows[i] = view_sample(whole->view, i, count);
    }

    *minibatch = (struct minibatch){*whole->view, *whole->profile};
    minibatch->view.subset = rows;
    minibatch->view.count = count;
    minibatch->profile.rows /= stride;
    minibatch->profile.entries /= stride;

    *problem = *whole;
    problem->view = &minibatch->view;
    problem->profile = &minibatch->profile;

    /* Fewer rows overfit sooner, so a weak penalty grows as the default one would. */
    problem->penalty.l2 = fmin(whole->penalty.l2 * (double)stride,
                               whole->penalty.l2 + 1 / (double)minibatch->profile.rows);
    return true;
}

bool drove_minibatch_solve(const struct convex *convex)
{
    struct convex minibatch = *convex->minibatch;
    const struct standing *standing = &minibatch.now.standing;

    drove_convex_join(&minibatch, convex->objective.crew.member);
    drove_convex_begin(&minibatch, false);
    do {
        drove_convex_pass(&minibatch);
    } while (standing->ending == SOLVE_GOES_ON && standing->passes < MOST_START_PASSES &&
             minibatch.now.decrease > LEAST_START_GAIN * standing->objective);

    drove_vector_scale(&minibatch.objective.crew, &minibatch.objective.space, 1, minibatch.weights,
                       convex->direction);
    return standing->passes == MOST_START_PASSES;
}
