/* Telling a study of the critical path what the workers have read. */
#ifndef DROVE_TRAIN_CONTROL_TRAFFIC_H
#define DROVE_TRAIN_CONTROL_TRAFFIC_H

#include "train/step/worker.h"

/* For a worker that has had its part in steps on so many rows of the epoch. */
void drove_note_steps(const struct worker *worker, size_t rows);

#endif
