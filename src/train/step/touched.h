/* A sparse gradient: the rows of a model's embedding that a batch touched, and their sums. Adding
 * to it and clearing it cost what was touched, never the embedding's height. */
#ifndef DROVE_TRAIN_STEP_TOUCHED_H
#define DROVE_TRAIN_STEP_TOUCHED_H

#include "models/pass.h"

/* Distinct rows of the embedding. */
struct sparse_gradient {
    size_t count;
    const uint32_t *columns; /* the features, which are the data's columns */
    const float *hits;       /* how many of the batch's rows hold each; NULL for one */
    float *sums;             /* [count x width] */
};

/* Place 0 of the lists is not used, so that a slot of 0 can mean "not touched". Places past the
 * count are zero. */
struct touched {
    size_t width;
    size_t count;
    uint32_t *slots; /* [features]; sets that never hold the same column may share them */
    uint32_t *columns;
    float *hits;
    float *sums;
};

/* The rows of the embedding that a step on a sparse row or a rating reads. It has no values. */
static inline struct sparse_row used_features(const struct view *view, size_t row)
{
    if (view->data->rows.layout == LAYOUT_PAIRS) {
        return (struct sparse_row){.count = 2, .columns = drove_view_pair(view, row)};
    }

    const struct sparse_row entries = stored_row(&view->data->rows, row);

    return (struct sparse_row){.count = entries.count, .columns = entries.columns};
}

/* Room for `capacity` columns, in the pool. `slots` is zeroed. */
struct touched drove_touched_take(size_t capacity, size_t width, uint32_t *slots,
                                  struct pool *pool);

/* Whether a column is new is as good as a coin toss, so this has no branch. */
static inline size_t touch(struct touched *touched, uint32_t column, float hits)
{
    const uint32_t known = touched->slots[column];
    const uint32_t is_new = known == 0;

    touched->count += is_new;

    const uint32_t slot = known | ((uint32_t)touched->count & -is_new);

    touched->slots[column] = slot;
    touched->columns[slot] = column;
    touched->hits[slot] += hits;
    return slot;
}

/* Adds the first `terms` outer products, in order. */
void drove_touched_add_products(struct touched *touched, const struct kernels *kernels,
                                const struct activations *activations, size_t terms);

void drove_touched_add_rows(struct touched *touched, const struct kernels *kernels,
                            const struct sparse_gradient *rows);

/* Some of the columns, counted in the order of their first touch. */
struct sparse_gradient drove_touched_part(const struct touched *touched, struct range part);

static inline struct sparse_gradient touched_rows(const struct touched *touched)
{
    return drove_touched_part(touched, (struct range){0, touched->count});
}

void drove_touched_clear(struct touched *touched);

/* Touches all that a worker owns of an embedding's columns, with no hits. */
void drove_touch_owned(struct touched *touched, struct range columns);

#endif
