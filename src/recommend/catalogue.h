/* A factorisation's items, numbered from the most popular, and laid out for the matrix kernels. */
#ifndef DROVE_RECOMMEND_CATALOGUE_H
#define DROVE_RECOMMEND_CATALOGUE_H

#include "models/predictor.h"

/* Items are scored so many at a time. */
#define PANEL_ITEMS ((size_t)256)

/* What an item is compared with. */
enum likeness {
    LIKED_BY_USER, /* the score that the model predicts */
    LIKE_ITEM,     /* the cosine between the two items' factors */
};

/* The score of an item for a subject, which is a user or another item, is the dot product of two
 * vectors of `depth` numbers. */
struct catalogue {
    const struct predictor *predictor;
    enum likeness likeness;
    size_t count;
    uint32_t *entities; /* [count] */
    uint32_t *items;    /* [features]: the item that an entity is, or UNSEEN_ENTITY for a user */
    size_t depth;
    float *panels; /* each [depth x PANEL_ITEMS] */
};

/* Fails unless the model is a factorisation. */
bool drove_require_items(const struct predictor *predictor, drove_error *error);

/* Free the catalogue also after a failure. */
bool drove_catalogue_make(struct catalogue *catalogue, const struct predictor *predictor,
                          enum likeness likeness, drove_error *error);
void drove_catalogue_free(struct catalogue *catalogue);

/* Fills vector[depth]. */
void drove_subject_vector(const struct catalogue *catalogue, uint32_t entity, float *vector);

#endif
