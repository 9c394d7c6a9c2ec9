/* Converting rows from one schema to another. */
#ifndef DROVE_DATA_CONFORM_CONFORM_H
#define DROVE_DATA_CONFORM_CONFORM_H

#include "base/sizes.h"
#include "data/id_map.h"

/* What the target schema does not know; counts add up over calls. */
struct unseen {
    size_t values; /* of features, categories, users or items */
    size_t labels;
};

/* Copies a range of `source` into `rows`, with the features and classes of `schema`. Unless it is
 * NULL, `index` is that schema's map of ids: with it, a few rows do not pay for a wide model. */
bool drove_conform(struct rows *rows, const struct dataset *source, struct range range,
                   const struct schema *schema, const struct id_map *index, struct unseen *unseen,
                   drove_error *error);

/* The same for the targets alone, into targets[range.count]. */
bool drove_conform_targets(float *targets, const struct dataset *source, struct range range,
                           const struct schema *schema, drove_error *error);

/* One warning for each count that is not 0. */
void drove_warn_unseen(const struct unseen *unseen, const char *path,
                       const struct warnings *warnings);

/* The same rows for another task: whole-number classes as values, or values as classes. `twin`
 * shares the features of `source`, which must outlive it, and is released by the function below. */
bool drove_dataset_retarget(struct dataset *twin, const struct dataset *source, enum task task,
                            drove_error *error);
void drove_retargeted_free(struct dataset *twin);

#endif
