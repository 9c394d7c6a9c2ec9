/* The leader's verdict on a finished epoch: plateaus, early stopping and the target loss. */
#ifndef DROVE_TRAIN_JUDGE_H
#define DROVE_TRAIN_JUDGE_H

#include "train/run.h"

/* The weights that the run would return now, as the team last left them. */
const float *drove_estimate(const struct run *run);

/* The run's progress has whatever the team measured. */
void drove_judge_epoch(struct run *run);

static inline bool has_ended(const struct run *run)
{
    return run->course.ending != ENDED_ALL_EPOCHS ||
           (size_t)run->course.epoch >= run->settings->stop.epochs;
}

#endif
