/* What a checkpoint notes of the data, to tell whether the same run resumes it. */
#ifndef DROVE_TRAIN_PLAN_FINGERPRINT_H
#define DROVE_TRAIN_PLAN_FINGERPRINT_H

#include "train/plan/problem.h"

/* Sizes, and fingerprints that depend neither on the rows' order nor on their division among ranks.
 */
bool drove_record_data(const struct problem *problem, const struct ranks *ranks, struct facts *data,
                       drove_error *error);

#endif
