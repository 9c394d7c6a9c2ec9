/* Telling that a run has blown up, and what is done about it. A rate that drove chose is lowered,
 * and the run goes back to its last good epoch. A rate that the user gave is never changed: the run
 * fails, with a suggestion. All of this is the leader's, and losses are on scaled targets. */
#ifndef DROVE_TRAIN_DIVERGENCE_H
#define DROVE_TRAIN_DIVERGENCE_H

#include "train/run.h"

/* Chooses the rows on which the weights are probed after each epoch. */
void drove_choose_probe(struct run *run);

/* Sets the course's baseline, from the probe's loss at the start. */
void drove_set_baseline(struct run *run);

/* Each is false if the run must go back or has failed. */
bool drove_accept_epoch(struct run *run, double loss);
bool drove_accept_result(struct run *run, double loss, double objective);

/* Whether the weights just probed would do to go back to. */
bool drove_weights_are_good(const struct run *run);

/* With the probe's loss that of the remembered weights on all rows: goes back to the very start
 * if they will not do after all. */
void drove_confirm_retreat(struct run *run);

#endif
