/* The Hessian as dense matrices, in the centred variables of diagonal.c. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_HESSIAN_H
#define DROVE_TRAIN_SOLVE_CONVEX_HESSIAN_H

#include "train/solve/algebra/cholesky.h"
#include "train/solve/convex/directions/diagonal.h"

/* A square covers one output, or all of them where they are tied and few. In it, an output has a
 * stretch of `stride` places: its features, its intercept, and padding. */
struct hessian_shape {
    size_t stride;
    size_t tied; /* outputs in a square */
    size_t squares;
    size_t order;
    size_t sample; /* rows of all ranks that a square is made from, about */
    bool uses_all_rows;
};

struct hessian {
    const struct diagonal *diagonal;
    struct hessian_shape shape;
    struct squares squares;
    size_t groups; /* of rows. Each has squares of its own, which follow the first group's. */
};

struct hessian_shape drove_hessian_shape(const struct convex_problem *problem, bool whole);

/* Of forming and factoring it, in the unit of drove_matrix_cost. */
double drove_hessian_cost(const struct hessian_shape *shape);

void drove_hessian_take(struct hessian *hessian, struct objective *objective,
                        const struct hessian_shape *shape, struct pool *pool);

/* Writes the upper triangles, from the objective's derivatives and a fresh diagonal. */
void drove_hessian_form(const struct hessian *hessian);

/* Where in a vector a place of a square is, or SIZE_MAX for padding. */
size_t drove_hessian_index(const struct hessian *hessian, size_t square, size_t place);

/* Between a vector and one square's places, changing the variables: a gradient in, a step out. */
void drove_hessian_gather(const struct hessian *hessian, size_t square, const double *gradient,
                          double *centred);
void drove_hessian_scatter(const struct hessian *hessian, size_t square, const double *centred,
                           double *step);

/* For a `struct preconditioner`, whose context is a Hessian that has been factored. */
void drove_hessian_divide(void *context, double *vector);

#endif
