/* Arithmetic in double precision, on one thread. Nothing is fused or reordered, so every
 * instruction set gives the same bits, and ranks on unlike machines take the same decisions. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_DOUBLES_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_DOUBLES_H

#include "kernels/kernels.h"

#define DOUBLES_PER_LINE ((size_t)8)
#define PRODUCT_COLUMNS ((size_t)4)

/* For a short loop of constant length, whose arrays should live in registers. */
#if defined(KEEP_LOOPS)
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

/* result[rows x columns] += left[rows x depth] right[depth x columns], along the depth in order. */
struct double_product {
    size_t rows;
    size_t columns; /* a multiple of PRODUCT_COLUMNS */
    size_t depth;
    const double *left;
    size_t left_row_stride;
    size_t left_depth_stride; /* exchange the two strides to transpose */
    const double *right;
    size_t right_stride;
    double *result;
    size_t result_stride;
};

void drove_doubles_multiply(enum isa isa, const struct double_product *product);

double drove_doubles_dot(enum isa isa, size_t count, const double *a, const double *b);

/* result[rows] += matrix[rows x count] vector[count] */
void drove_doubles_add_dots(enum isa isa, size_t rows, size_t count, const double *matrix,
                            const double *vector, double *result);

/* result = start + factor * terms. `result` may be either of the others. */
void drove_doubles_add(enum isa isa, size_t count, const double *start, double factor,
                       const double *terms, double *result);

/* result = factor * (values - means) */
void drove_doubles_centre(enum isa isa, size_t count, double factor, const double *values,
                          const double *means, double *result);

#endif
