/* Some rows of a data set as a model sees them: scaled and weighted. A view owns nothing.
 *
 * A position counts the view's rows, and a row is an index into the data set. Rows of a damaged
 * block of a mapped file read as empty; drove_view_intact tells afterwards. */
#ifndef DROVE_DATA_VIEW_H
#define DROVE_DATA_VIEW_H

#include "base/prefetch.h"
#include "base/random.h"
#include "base/sizes.h"
#include "data/dataset.h"
#include "data/scaling.h"
#include "kernels/kernels.h"

#include <math.h>

struct negatives;

struct view {
    const struct dataset *data;
    const uint32_t *subset; /* NULL for all rows, or [count] in ascending order */
    size_t count;
    struct scaling scaling;
    const float *class_weights;        /* NULL, or one a class */
    float weight_factor;               /* brings the mean weight to 1 */
    const struct negatives *negatives; /* NULL but in training on implicit feedback */
};

/* All rows, with no class weights. */
struct view drove_view_of(const struct dataset *data, struct scaling scaling);

static inline uint32_t view_row(const struct view *view, size_t position)
{
    return view->subset != NULL ? view->subset[position] : (uint32_t)position;
}

/* A class's number, or a scaled value. */
static inline float view_target(const struct view *view, size_t row)
{
    return (view->data->rows.targets[row] - view->scaling.target_shift) /
           view->scaling.target_scale;
}

static inline float view_weight(const struct view *view, size_t row)
{
    const struct rows *rows = &view->data->rows;
    float weight = view->weight_factor;

    if (rows->weights != NULL) {
        weight *= rows->weights[row];
    }
    if (view->class_weights != NULL && rows->targets[row] != UNSEEN_CLASS) {
        weight *= view->class_weights[(size_t)rows->targets[row]];
    }
    return weight;
}

/* Whether every row holds every feature, in order. */
static inline bool has_whole_rows(const struct view *view)
{
    const enum layout layout = view->data->rows.layout;

    return layout == LAYOUT_DENSE || layout == LAYOUT_BYTES;
}

static inline bool is_readable(const struct rows *rows, size_t row)
{
    struct mapping *mapping = rows->mapping;

    return mapping == NULL || mapping->admit(mapping, row / mapping->block_rows);
}

/* For a scaling with a scale for each feature. */
static inline float scale_value(const struct scaling *scaling, size_t feature, float value)
{
    const float fill = scaling->fill[feature];

    return ((isnan(value) ? fill : value) - scaling->shift[feature]) * scaling->scale[feature];
}

/* A row of any layout but pairs, into values[features]. */
void drove_view_dense(const struct view *view, const struct kernels *kernels, size_t row,
                      float *values);

/* Only these features of a dense or byte row, at their places in values[features]. */
void drove_view_dense_part(const struct view *view, const struct kernels *kernels, size_t row,
                           struct range features, float *values);

/* A sparse row, unscaled. */
static inline struct sparse_row stored_row(const struct rows *rows, size_t row)
{
    const uint64_t start = rows->starts[row];

    return (struct sparse_row){
        .count = is_readable(rows, row) ? rows->starts[row + 1] - start : 0,
        .columns = rows->columns + start,
        .values = rows->values + start,
    };
}

void drove_scale_entries(const struct scaling *scaling, size_t count, const uint32_t *columns,
                         const float *values, float *scaled);

/* A sparse row. Its values are the data set's own, or scaled ones written to `room`. */
static inline struct sparse_row view_sparse(const struct view *view, size_t row, float *room)
{
    struct sparse_row sparse = stored_row(&view->data->rows, row);

    if (view->scaling.scale != NULL || view->scaling.factor != 1) {
        drove_scale_entries(&view->scaling, sparse.count, sparse.columns, sparse.values, room);
        sparse.values = room;
    }
    return sparse;
}

/* A rating's user and item. */
const uint32_t *drove_view_pair(const struct view *view, size_t row);

/* How many numbers a row stores. */
static inline size_t view_entries(const struct view *view, size_t row)
{
    const struct rows *rows = &view->data->rows;

    if (rows->layout == LAYOUT_SPARSE) {
        return rows->starts[row + 1] - rows->starts[row];
    }
    return rows->layout == LAYOUT_PAIRS ? 2 : view->data->schema.features;
}

/* The row at `index` of `count` that are spread evenly over the view. */
static inline uint32_t view_sample(const struct view *view, size_t index, size_t count)
{
    const struct range stretch = share_of(view->count, index, count);

    return view_row(view, stretch.first + random_below(FOR_SAMPLES, index, stretch.count));
}

/* Asks for a row that will soon be fetched. */
void drove_view_prefetch(const struct view *view, size_t row);

/* For a caller that asks for a sparse row's entries itself. They are not yet to be read. */
static inline struct sparse_row view_upcoming(const struct view *view, size_t row)
{
    const struct rows *rows = &view->data->rows;
    const uint64_t start = rows->starts[row];

    prefetch(rows->targets + row);
    return (struct sparse_row){rows->starts[row + 1] - start, rows->columns + start,
                               rows->values + start};
}

/* As drove_view_prefetch, for some features of a dense or byte row. */
void drove_view_prefetch_part(const struct view *view, size_t row, struct range features);

bool drove_view_intact(const struct view *view, drove_error *error);

#endif
