/* Having bfloat16 instructions does not make a CPU fast at them: they do twice the work of a
 * multiply-add on Zen 4, and half of it on Sapphire Rapids. So they are timed. */
#ifndef DROVE_KERNELS_BFLOAT16_TRIAL_H
#define DROVE_KERNELS_BFLOAT16_TRIAL_H

#include "kernels/precision.h"

/* How many times as fast as the rival a version is, on a product whose operands bfloat16 holds
 * exactly. It is 0 if their results differ, or if there is no memory for the trial. */
double drove_compare_speeds(const struct precision *version, const struct precision *rival,
                            const struct kernels *kernels);

#endif
