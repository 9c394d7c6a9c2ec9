/* The users and items of an updated factorisation. */
#ifndef DROVE_TRAIN_UPDATE_ENTITIES_H
#define DROVE_TRAIN_UPDATE_ENTITIES_H

#include "models/predictor.h"

/* Gives `schema` the entities of both, the most frequent first, since that order is all that a
 * recommender knows of popularity. Fills places[the old features] with where each has gone. */
bool drove_merge_entities(struct schema *schema, uint32_t *places, const struct predictor *old,
                          const struct dataset *data, drove_error *error);

#endif
