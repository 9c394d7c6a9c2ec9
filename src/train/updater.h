/* Applies a gradient to the weights. The optimiser works on packed arrays, so whatever is scattered
 * or raced for is copied out a piece at a time, updated in L1, and copied back. */
#ifndef DROVE_TRAIN_UPDATER_H
#define DROVE_TRAIN_UPDATER_H

#include "base/exact_sum.h"
#include "train/problem.h"
#include "train/rarities.h"
#include "train/tiles.h"
#include "train/touched.h"

/* Clipping needs the whole gradient's norm between the two stages. Otherwise they are done at once.
 */
enum stage {
    STAGE_FORM = 1,    /* from sums to the gradient of the objective */
    STAGE_DESCEND = 2, /* from that to new weights */
    STAGE_BOTH = STAGE_FORM | STAGE_DESCEND,
};

/* The part of a step's gradient that one worker applies. */
struct portion {
    float *dense; /* laid out as the parameters */
    struct range tiles;
    struct table_rows rows;
};

struct updater {
    const struct problem *problem;
    const struct tiles *tiles;
    struct rarities rarities;

    struct planes shared;
    bool is_racing; /* other workers write the same shared weights meanwhile */

    /* A private copy of the front of the flat vector: all dense weights, and some table rows. */
    struct planes own;
    size_t own_size;
    size_t own_rows;

    /* Of the present step: */
    struct step step;
    float scale;               /* 1 / rows */
    float clip_factor;         /* 1 leaves the gradient as it is */
    struct exact_sum *squares; /* NULL, or where the gradient's squares are added up */

    size_t room; /* floats in each of these: */
    struct planes packed;
    float *shares;
    float *divisors;
    float *previous;
};

/* The caller sets the fields above the step's. This takes the room from the pool. */
void drove_updater_equip(struct updater *updater, struct pool *pool);

/* The table of one plane, as this worker sees it. */
struct table drove_updater_table(const struct updater *updater, enum plane plane);

/* `sums` is the tile's own, and is overwritten. */
void drove_update_tile(const struct updater *updater, const struct tile *tile, float *sums,
                       enum stage stage);

void drove_update_portion(const struct updater *updater, const struct portion *portion,
                          enum stage stage);

/* Sets the factor that brings a gradient with this sum of squares within --clip. */
void drove_updater_clip(struct updater *updater, double squares);

#endif
