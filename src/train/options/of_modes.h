/* Options that belong to some modes only. Each mode lists its own. */
#ifndef DROVE_TRAIN_OPTIONS_OF_MODES_H
#define DROVE_TRAIN_OPTIONS_OF_MODES_H

#include "train/options/table.h"

/* Whether the mode lists the option as its own, for a run on so many ranks. */
bool drove_mode_lists(const struct mode *mode, const struct option_spec *option, size_t ranks);

/* False for an option that only other modes list, or that this one takes only among ranks. */
bool drove_mode_takes(const struct mode *mode, const struct option_spec *option, size_t ranks);

void drove_warn_of_other_modes_options(const struct job *job);

/* Gives those options their defaults. */
void drove_drop_other_modes_options(struct train_settings *settings);

#endif
