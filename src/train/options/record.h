/* The options of a run as text, so that a model tells how it was made and a checkpoint can tell
 * whether the same run resumes it. Nothing here depends on the machine or the team. */
#ifndef DROVE_TRAIN_OPTIONS_RECORD_H
#define DROVE_TRAIN_OPTIONS_RECORD_H

#include "train/options/table.h"

/* `used` is the job's settings with the defaults filled in. */
void drove_record_options(const struct job *job, const struct train_settings *used,
                          struct facts *facts);

#endif
