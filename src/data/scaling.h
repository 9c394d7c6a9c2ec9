/* How features and targets are brought to a size that the default rates suit. A model keeps the
 * scaling of its training rows. */
#ifndef DROVE_DATA_SCALING_H
#define DROVE_DATA_SCALING_H

#include "base/ranks.h"

enum scale_method {
    SCALE_AUTO,
    SCALE_NONE,
    SCALE_STANDARD,
    SCALE_MAXABS,
};

/* The model sees
 *     (x - shift[j]) * scale[j]    where the arrays are set, a missing x being fill[j] first;
 *     x * factor                   where they are NULL;
 *     (y - target_shift) / target_scale.
 * A feature that a sparse row can leave out is never shifted. */
struct scaling {
    float *shift; /* all three [features], or all three NULL */
    float *scale;
    float *fill;
    float factor;
    float target_shift;
    float target_scale;
};

#define NO_SCALING ((struct scaling){.factor = 1, .target_scale = 1})

struct view;

/* Fits on the view's rows that have any weight, over all ranks. The view's own scaling is ignored.
 * The result does not depend on `threads`, of which 0 stands for all usable cores. */
bool drove_scaling_fit(struct scaling *scaling, enum scale_method method, const struct view *view,
                       size_t threads, const struct ranks *ranks, drove_error *error);

bool drove_scaling_copy(struct scaling *copy, const struct scaling *scaling, size_t features,
                        drove_error *error);
void drove_scaling_free(struct scaling *scaling);

#endif
