/* Taking a run's memory, each part on the thread that will use it. */
#ifndef DROVE_TRAIN_CONTROL_SETUP_H
#define DROVE_TRAIN_CONTROL_SETUP_H

#include "train/control/control.h"

/* Every member of the team calls this first. It makes the plan, and returns the member's first
 * worker; NULL for all if any failed. */
struct worker *drove_join_run(struct control *control, const struct problem *problem,
                              const struct member *member);

void drove_control_free(struct control *control);

#endif
