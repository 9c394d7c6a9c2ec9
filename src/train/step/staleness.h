/* Staleness: how many steps the other workers write between one worker's read and its write. It is
 * measured only at the steps that are timed. */
#ifndef DROVE_TRAIN_STEP_STALENESS_H
#define DROVE_TRAIN_STEP_STALENESS_H

#include "train/step/async.h"

void drove_note_read(struct worker *worker);

/* For `steps` steps that the worker has written one after another since that read. */
void drove_note_writes(struct worker *worker, size_t steps);

#endif
