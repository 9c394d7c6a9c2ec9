/* Arithmetic on a few long vectors, which are the columns of a shared array [rows x width]. The
 * columns past `count` are zeros that fill a cache line. Small matrices are [width x width]. */
#ifndef DROVE_TRAIN_SOLVE_SUBSPACE_BASIS_H
#define DROVE_TRAIN_SOLVE_SUBSPACE_BASIS_H

#include "train/solve/algebra/crew.h"

struct basis_space {
    size_t rows;
    size_t count;
    size_t width;
    struct blocks blocks; /* of rows; a member keeps to its own */

    double *block_sums; /* [blocks x width x width] */
    double *factor;     /* a small matrix */
    double *shares;     /* [count]: of each column, that is not in the span of those before it */
};

void drove_basis_space_take(struct basis_space *space, size_t rows, size_t count, struct crew *crew,
                            struct pool *pool);

/* Returns a' b, a small matrix that lasts until the next call. Ends with a barrier. */
double *drove_basis_overlaps(const struct basis_space *space, const struct crew *crew,
                             const double *a, const double *b);

/* result = vectors x small. `result` may be `vectors`. */
void drove_basis_combine(const struct basis_space *space, const struct crew *crew,
                         const double *vectors, const double *small, double *result);

/* Makes `basis` orthonormal, with the span of `vectors`, which may be the same array. A column
 * that adds nothing to the span, such as one of zeros, is replaced by a random one. */
void drove_basis_orthonormalize(const struct basis_space *space, const struct crew *crew,
                                const double *vectors, double *basis);

#endif
