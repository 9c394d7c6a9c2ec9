/* Limited-memory BFGS: a model of the inverse Hessian, made from the last few steps. */
#ifndef DROVE_TRAIN_SOLVE_LBFGS_H
#define DROVE_TRAIN_SOLVE_LBFGS_H

#include "train/solve/algebra/vectors.h"
#include "train/solve/solver.h"

#define MOST_PAIRS ((size_t)32)

/* Which places hold pairs. Each member has a copy. */
struct pair_ring {
    uint64_t count;
    uint64_t next;               /* the place after the newest pair's */
    double products[MOST_PAIRS]; /* s'y */
};

/* Pairs of a step s and the change y that it made to the gradient. */
struct lbfgs {
    size_t capacity;
    size_t wanted; /* how many to keep, up to the capacity; it may be raised at any time */
    double *steps[MOST_PAIRS];
    double *changes[MOST_PAIRS];
    struct pair_ring ring;
};

/* A first guess M at the Hessian, which the pairs correct. */
struct preconditioner {
    void (*divide)(void *context, double *vector); /* vector <- M^-1 vector */

    /* Returns v' M^-1 v. NULL where M needs no rescaling. */
    double (*measure)(void *context, const double *vector);
    void *context;
};

/* An easy problem is solved with the `first` pairs, and the others then cost no memory. */
void drove_lbfgs_take(struct lbfgs *lbfgs, const struct space *space, size_t capacity, size_t first,
                      struct pool *pool);

static inline void lbfgs_forget(struct lbfgs *lbfgs)
{
    lbfgs->ring = (struct pair_ring){0};
}

/* After the ring was read from a file. */
static inline void lbfgs_mend(struct lbfgs *lbfgs)
{
    const struct pair_ring *ring = &lbfgs->ring;

    if (ring->next >= lbfgs->capacity || ring->count > lbfgs->capacity ||
        ring->next > ring->count) {
        lbfgs_forget(lbfgs);
    }
}

/* For a solver's `saved_array`. */
struct saved_array drove_lbfgs_saved_array(struct lbfgs *lbfgs, const struct space *space,
                                           size_t index);

/* Replaces a gradient g by the direction -H^-1 g. */
void drove_lbfgs_direction(const struct lbfgs *lbfgs, struct crew *crew, const struct space *space,
                           const struct preconditioner *preconditioner, double *vector);

/* A pair is made in two halves: before the gradient is replaced by that after the step, and then.
 */
void drove_lbfgs_begin_pair(struct lbfgs *lbfgs, const struct crew *crew, const struct space *space,
                            double step, const double *direction, const double *gradient);
void drove_lbfgs_end_pair(struct lbfgs *lbfgs, struct crew *crew, const struct space *space,
                          const double *gradient);

#endif
