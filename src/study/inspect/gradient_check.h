/* The gradient against finite differences of the loss, on a problem's own rows. */
#ifndef DROVE_STUDY_INSPECT_GRADIENT_CHECK_H
#define DROVE_STUDY_INSPECT_GRADIENT_CHECK_H

#include "base/sizes.h"
#include "train/plan/problem.h"

/* A gradient that is off by more than this share of its size is wrong. */
#define GRADIENT_TOLERANCE 5e-3

struct gradient_check {
    bool passed;      /* something was compared, and all of it agreed */
    size_t compared;  /* directions along which there was a slope to compare */
    size_t undecided; /* directions where a kink or rounding hid the slope */

    /* The direction that agreed least: */
    double error; /* relative */
    double analytic;
    double numeric;
    char tensor[16];
    struct range parameters; /* within that tensor */
};

/* Leaves the problem as it was. A wrong gradient is a result, not a failure. */
bool drove_check_gradient(const struct problem *problem, struct gradient_check *check,
                          drove_error *error);

#endif
