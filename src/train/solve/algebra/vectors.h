/* Vectors that the crew shares. Each member keeps to its own blocks of them, so only a sum has to
 * wait for the others. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_VECTORS_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_VECTORS_H

#include "train/solve/algebra/crew.h"

/* Vectors of `rows` rows of `width` numbers. A block is of whole rows. */
struct space {
    size_t rows;
    size_t width;
    size_t size;
    struct blocks blocks; /* of numbers */
};

struct space drove_space(size_t rows, size_t width);

static inline double *take_vector(const struct space *space, struct pool *pool)
{
    return drove_pool_take(pool, space->size, sizeof(double));
}

double drove_vector_dot(struct crew *crew, const struct space *space, const double *a,
                        const double *b);

/* result = start + factor * terms. `result` may be either of the others. */
void drove_vector_add(const struct crew *crew, const struct space *space, const double *start,
                      double factor, const double *terms, double *result);

/* vector += factor * terms, and returns other'vector, in one trip through memory. */
double drove_vector_add_and_dot(struct crew *crew, const struct space *space, double *vector,
                                double factor, const double *terms, const double *other);

/* result = factor * terms, which may be the same. */
void drove_vector_scale(const struct crew *crew, const struct space *space, double factor,
                        const double *terms, double *result);

void drove_vector_clear(const struct crew *crew, const struct space *space, double *vector);

#endif
