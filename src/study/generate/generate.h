/* Synthetic rows as text: LIBSVM for sparse rows, CSV for dense ones, and "user item rating". */
#ifndef DROVE_STUDY_GENERATE_GENERATE_H
#define DROVE_STUDY_GENERATE_GENERATE_H

#include "base/sizes.h"
#include "study/generate/planted.h"

#include <stdio.h>

/* Writes any range of row numbers, in bounded memory; the bytes do not depend on
 * `threads`. Stops at a failed write, which it leaves for whoever closes the file to report. */
bool drove_generate(const struct planted_shape *shape, struct range rows, size_t threads,
                    FILE *file, drove_error *error);

#endif
