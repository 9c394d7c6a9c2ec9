/* The Gram matrix of all ranks' rows: the dot product of every two, after their mean is taken off.
 * All members share one. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_GRAM_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_GRAM_H

#include "train/solve/algebra/matrix.h"

struct gram {
    size_t order;
    size_t first;        /* where this rank's rows start among all */
    double *products;    /* [order x order] */
    double *with_mean;   /* [order]: each centred row's product with the mean */
    double *row_weights; /* [order] */

    /* For forming it: */
    struct matrix matrix;
    struct crew crew;
    double *rank_rows; /* [ranks] */
    double *by_row;    /* [this rank's rows x matrix.width] */
    double *centred;   /* [(features + 1) x matrix.width] */
};

double drove_gram_bytes(const struct view *view, const struct profile *profile);

/* In the unit of drove_matrix_cost. */
double drove_gram_cost(const struct matrix *matrix);

/* By one thread. */
void drove_gram_take(struct gram *gram, const struct matrix *matrix, const struct crew *crew,
                     struct pool *pool);

/* The mean is by the weights of this rank's rows, which over all ranks add up to 1. Starts and ends
 * with a barrier. */
void drove_gram_form(struct gram *gram, const struct member *member, const double *row_weights);

/* Fills all[order] with a number for every rank's rows, of which this rank has `own`. By the whole
 * crew, and ends with a barrier. */
void drove_gram_gather(const struct gram *gram, const struct crew *crew, const double *own,
                       double *all);

#endif
