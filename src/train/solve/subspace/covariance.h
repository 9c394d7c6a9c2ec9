/* The rows' weighted covariance C, as something to multiply by. Neither C nor the centred rows are
 * ever formed, so sparse rows stay sparse:
 *
 *     S = X V - 1 (mean' V)        C V = X' (weights S) - mean (1' weights S)
 */
#ifndef DROVE_TRAIN_SOLVE_SUBSPACE_COVARIANCE_H
#define DROVE_TRAIN_SOLVE_SUBSPACE_COVARIANCE_H

#include "train/solve/algebra/matrix.h"

struct covariance {
    struct matrix matrix;
    struct blocks features;
    double *mean;   /* [features], rounded to floats as the model holds it */
    double *scores; /* [rows x width] */
};

void drove_covariance_take(struct covariance *covariance, const struct view *view,
                           const struct profile *profile, size_t width, struct crew *crew,
                           struct pool *pool);

/* Finds the mean. The same product gives count - 1 random sums of the centred rows, which lean to
 * the directions of most variance. They lead sketch[(features + 1) x width], and the other columns
 * are zeros. */
void drove_covariance_start(const struct covariance *covariance, struct crew *crew, size_t count,
                            double *sketch);

double drove_mean_squared(const struct covariance *covariance, struct crew *crew);

/* The trace of C. */
double drove_total_variance(const struct covariance *covariance, struct crew *crew);

/* products = C vectors. Both are [(features + 1) x width], and their last rows are only room to
 * work in. Starts and ends with a barrier. */
void drove_covariance_multiply(const struct covariance *covariance, struct crew *crew,
                               double *vectors, double *products);

#endif
