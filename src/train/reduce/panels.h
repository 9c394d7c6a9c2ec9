/* The wide layers of a network, cut into panels of columns so that weights stay with their owner.
 *
 * Work on a layer is laid out panel after panel, and each worker takes an equal stretch of it. A
 * small team so owns whole panels. In a large one, each panel goes to a few workers with
 * consecutive numbers, which compact placement puts under one L3 cache. */
#ifndef DROVE_TRAIN_REDUCE_PANELS_H
#define DROVE_TRAIN_REDUCE_PANELS_H

#include "train/step/update.h"

#define WIDEST_PANEL (2 * NARROWEST_PANEL)
#define PANEL_TILE_ROWS ((size_t)48) /* their sums fit in L1 */
#define TOP_TILE_ROWS \
    ((size_t)24) /* of the layers above the panels: enough tiles for many workers */

/* Some rows of one panel: rows of the batch, or of the weights. */
struct block {
    struct range rows;
    struct range columns;
};

/* A worker's stretch of a layer, from which next_block takes one panel's part at a time. */
struct stretch {
    size_t rows;
    size_t width;
    size_t panel_width;
    size_t grain;        /* of rows */
    struct range grains; /* still to take, counted through all the panels */
};

/* How many layers, from the input, are worth panels; 0 if this run's steps cannot use them. It does
 * not depend on the team. */
size_t drove_count_panel_layers(const struct plan *plan);

size_t drove_panel_width(const struct plan *plan);

/* Of the outputs of a layer for a batch of so many rows, and of the layer's weights. */
struct stretch drove_stretch_of_outputs(const struct worker *worker, size_t depth, size_t rows);
struct stretch drove_stretch_of_weights(const struct worker *worker, size_t depth);

bool drove_next_block(struct stretch *stretch, struct block *block);

/* The tiles that a worker updates: its stretch of each layer in panels, and some of the other
 * tensors. Returns their number; `tiles` may be NULL. */
size_t drove_list_own_tiles(const struct worker *worker, struct tile *tiles);

/* Copies a tile of every part of the state from the flat layout to panels, or back. */
void drove_copy_to_panels(const struct tile *tile, const struct weight_state *flat,
                          const struct weight_state *panels);
void drove_copy_from_panels(const struct tile *tile, const struct weight_state *panels,
                            const struct weight_state *flat);

#endif
