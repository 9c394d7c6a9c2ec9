/* Scalings of the values to predict, for losses that their mean and deviation do not suit. Each
 * fits on the view's rows, over all ranks, and ignores the view's own scaling. */
#ifndef DROVE_MODELS_LOSSES_TARGET_SCALING_H
#define DROVE_MODELS_LOSSES_TARGET_SCALING_H

#include "data/view.h"

/* No shift, and a mean of 1. */
void drove_scale_targets_by_mean(struct scaling *scaling, const struct view *view,
                                 const struct ranks *ranks);

/* A median of 0, and this share of the targets within 1 of it. Where that many equal the median,
 * the share is of the others. Outliers change neither. */
void drove_scale_targets_by_distance(struct scaling *scaling, const struct view *view,
                                     const struct ranks *ranks, double share);

#endif
