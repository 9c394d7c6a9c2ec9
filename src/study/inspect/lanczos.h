/* The extreme eigenvalues of a symmetric matrix that is known only by its products. */
#ifndef DROVE_STUDY_INSPECT_LANCZOS_H
#define DROVE_STUDY_INSPECT_LANCZOS_H

#include "base/error.h"

/* Below this share of the largest, an eigenvalue is lost in rounding. */
#define EIGENVALUE_FLOOR 1e-13

/* Positive semidefinite. */
struct symmetric {
    size_t size;
    void (*multiply)(const void *context, const double *vector, double *product);
    const void *context;
};

struct extremes {
    double largest;
    double smallest; /* an upper bound, until it has settled */
    bool smallest_settled;
};

/* Goes on until the largest has settled, and then, for at most `steps_for_smallest` products in
 * all, until the smallest has. */
bool drove_extreme_eigenvalues(const struct symmetric *matrix, size_t steps_for_smallest,
                               struct extremes *extremes, drove_error *error);

#endif
