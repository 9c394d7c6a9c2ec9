/* Telling that a run has blown up. A rate that drove chose is lowered, and the run is rolled back.
 * A rate that the user gave is never changed: the run fails, with a suggestion. All of this is the
 * leader's, and losses are on scaled targets. */
#ifndef DROVE_TRAIN_CONTROL_DIVERGENCE_H
#define DROVE_TRAIN_CONTROL_DIVERGENCE_H

#include "train/control/control.h"

/* Each is false if the run must be rolled back or has failed. */
bool drove_accept_epoch(struct control *control, double loss);
bool drove_accept_result(struct control *control, double loss, double objective);

#endif
