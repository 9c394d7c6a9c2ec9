/* Applies a gradient to the weights. The optimiser works on packed arrays, so whatever is scattered
 * or raced for is copied out a piece at a time, updated in L1, and copied back. */
#ifndef DROVE_TRAIN_STEP_UPDATE_H
#define DROVE_TRAIN_STEP_UPDATE_H

#include "train/step/worker.h"

/* Panels are this wide, or a multiple of it. */
#define NARROWEST_PANEL ((size_t)32)

/* The part of a step's gradient that one worker applies, as sums over the step's rows. */
struct gradient_slice {
    float *dense; /* laid out as the parameters */
    struct range tiles;
    struct sparse_gradient rows;
    bool is_whole; /* no other worker has a part of this step */
};

/* Takes the updater's room from the worker's pool. */
void drove_updater_init(struct worker *worker);

/* Takes the step, with --clip if asked. The slice's sums are overwritten. Unless the slice is
 * whole, all workers call this together. */
void drove_apply_gradient(struct worker *worker, const struct gradient_slice *slice);

/* The same for one tile of a step that is not clipped. `sums` is the tile's own. */
void drove_apply_tile(struct worker *worker, const struct tile *tile, float *sums);

/* Called by all workers after a step's last barrier: projects the weights, if the model has a
 * constraint. */
void drove_restore_constraint(struct worker *worker);

#endif
