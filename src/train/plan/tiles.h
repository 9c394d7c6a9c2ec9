/* The dense weights, cut into tiles whose gradient fits in L1. The cuts depend on the model alone,
 * so sharing tiles among any number of workers changes no sum. */
#ifndef DROVE_TRAIN_PLAN_TILES_H
#define DROVE_TRAIN_PLAN_TILES_H

#include "models/gradient.h"

struct tiles {
    struct tile *items;
    size_t count;
    size_t largest;    /* floats in one tile */
    size_t dense_size; /* the tiles lie in this much of the front of the flat vector */
};

/* The tiles live in the pool. */
struct tiles drove_cut_tiles(const struct model *model, const struct view *view, struct pool *pool);

/* Part `index` of the tiles, cut into `parts` runs of about equal work. */
struct range drove_share_tiles(const struct tiles *tiles, size_t index, size_t parts);

#define TALL_BLOCK_ROWS 128

/* Whether a team does better to share such a batch in blocks of rows than to share the tiles. */
bool drove_is_tall(const struct model *model, const struct view *view, size_t batch);

#endif
