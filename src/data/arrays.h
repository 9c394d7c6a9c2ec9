/* Data sets from a caller's arrays, which are checked and copied. `targets` and `weights` may be
 * NULL. Unlike a file, arrays may hold one class only, since they may be meant for scoring. */
#ifndef DROVE_DATA_ARRAYS_H
#define DROVE_DATA_ARRAYS_H

#include "data/dataset.h"

struct arrays {
    size_t rows;
    size_t width;         /* dense: values[rows x width] */
    const size_t *starts; /* CSR: [rows + 1] into ids and values; NULL for dense */
    const uint32_t *ids;
    const float *values;
    const float *targets;
    const float *weights;
    const char *const *classes; /* NULL, or names that end with NULL, which targets then index */
    bool lends_values;          /* they outlive the data set, which need not copy them */
};

bool drove_dataset_from_arrays(struct dataset *dataset, const struct arrays *arrays, enum task task,
                               drove_error *error);

#endif
