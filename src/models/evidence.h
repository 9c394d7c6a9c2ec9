/* What a model keeps of its training rows, for an update to weigh new ones against. */
#ifndef DROVE_MODELS_EVIDENCE_H
#define DROVE_MODELS_EVIDENCE_H

#include <stdbool.h>

/* Parts of the Hessian of a linear model's loss, each laid out as the parameters are. */
struct weight_curvature {
    float *diagonal;  /* NULL for no curvature */
    float *couplings; /* of each weight with its intercept */
};

/* {0} is none. */
struct evidence {
    double rows;         /* in units of the next */
    double row_weight;   /* the mean weight of the model's first rows */
    bool has_default_l2; /* which falls as rows are added */

    struct weight_curvature curvature; /* of the rows' summed loss */
    float *uses;                       /* NULL, or [features]: how many rows held each */
};

#endif
