/* --average: the mean of the iterates (Polyak and Ruppert) in place of the last one. */
#ifndef DROVE_TRAIN_CONTROL_AVERAGING_H
#define DROVE_TRAIN_CONTROL_AVERAGING_H

#include "train/control/control.h"

/* Called by all members once the workers have left an epoch. */
void drove_update_average(struct control *control, const struct member *member);

/* The weights that the run would return now, as the team last left them. */
const float *drove_estimate(const struct control *control);

#endif
