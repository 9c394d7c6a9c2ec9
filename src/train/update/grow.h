/* New rows in a schema that also holds every feature and class of the model that they update. */
#ifndef DROVE_TRAIN_UPDATE_GROW_H
#define DROVE_TRAIN_UPDATE_GROW_H

#include "models/predictor.h"

struct growth {
    struct dataset set;
    bool owns_rows;     /* otherwise it borrows all of them but their targets */
    uint32_t *features; /* [the model's features]: where each is in the set */
    uint32_t *classes;  /* [the model's classes]: the same */
};

/* The rows' own features keep their places, so no row is copied; the model's others follow them.
 * Only ratings are renumbered. A table must have been read to extend the model. `data` must outlive
 * the growth, which is to be freed also after a failure. */
bool drove_grow(struct growth *growth, const struct dataset *data, const struct predictor *old,
                drove_error *error);

/* Harmless on {0}. */
void drove_growth_free(struct growth *growth);

#endif
