/* Comparing all of a pass's rows with their targets at once, for a loss that can. */
#ifndef DROVE_MODELS_COMPARE_H
#define DROVE_MODELS_COMPARE_H

#include "models/pass.h"

/* It depends on the whole batch, and so not on how a team cuts it. */
bool drove_compares_together(const struct pass *pass);

/* Writes the rows' weighted losses and their deltas. */
void drove_compare_together(const struct pass *pass);

#endif
