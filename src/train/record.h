/* What is written down of a run, so that a model tells how it was made and a checkpoint can tell
 * whether it is being resumed by the same run. Nothing here depends on the machine or the team. */
#ifndef DROVE_TRAIN_RECORD_H
#define DROVE_TRAIN_RECORD_H

#include "train/problem.h"

/* Sizes, and fingerprints that depend neither on the rows' order nor on their division among ranks.
 */
bool drove_record_data(const struct problem *problem, const struct ranks *ranks, struct facts *data,
                       drove_error *error);

#endif
