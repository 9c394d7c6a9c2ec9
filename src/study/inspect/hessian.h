/* The extreme eigenvalues of the least-squares Hessian with an intercept,
 *     H = mean over the rows of weight [x 1] [x 1]^T. */
#ifndef DROVE_STUDY_INSPECT_HESSIAN_H
#define DROVE_STUDY_INSPECT_HESSIAN_H

#include "data/profile.h"
#include "data/row_reader.h"

struct curvature {
    double largest;
    double smallest;         /* NaN if H is singular, or if finding it would take too long */
    double smallest_at_most; /* 0 if H is singular */
};

bool drove_hessian_extremes(const struct row_reader *reader, const struct profile *profile,
                            struct curvature *curvature, drove_error *error);

#endif
