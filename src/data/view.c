#include "data/view.h"

#include <string.h>

#define MOST_PREFETCHED_BYTES 4096

struct view drove_view_of(const struct dataset *data, struct scaling scaling)
{
    return (struct view){
        .data = data,
        .count = data->rows.count,
        .scaling = scaling,
        .weight_factor = 1,
    };
}

static float scale_entry(const struct scaling *scaling, size_t feature, float value)
{
    return scaling->scale != NULL ? scale_value(scaling, feature, value) : value * scaling->factor;
}

static void spread_out(const struct view *view, size_t row, float *values)
{
    const struct sparse_row stored = stored_row(&view->data->rows, row);

    memset(values, 0, view->data->schema.features * sizeof *values);
    for (size_t i = 0; i < stored.count; i++) {
        values[stored.columns[i]] =
            scale_entry(&view->scaling, stored.columns[i], stored.values[i]);
    }
}

static void scale_in_place(const struct scaling *scaling, struct range features, float *values)
{
    const size_t end = features.first + features.count;

    if (scaling->scale != NULL) {
#pragma omp simd
        for (size_t j = features.first; j < end; j++) {
            values[j] = scale_value(scaling, j, values[j]);
        }
    } else if (scaling->factor != 1) {
        for (size_t j = features.first; j < end; j++) {
            values[j] *= scaling->factor;
        }
    }
}

void drove_view_dense_part(const struct view *view, const struct kernels *kernels, size_t row,
                           struct range features, float *values)
{
    const struct rows *rows = &view->data->rows;
    const size_t start = row * view->data->schema.features + features.first;

    if (!is_readable(rows, row)) {
        memset(values + features.first, 0, features.count * sizeof *values);
    } else if (rows->layout == LAYOUT_BYTES) {
        kernels->widen(features.count, rows->bytes + start, values + features.first);
    } else {
        kernels->copy(features.count, rows->values + start, values + features.first);
    }
    scale_in_place(&view->scaling, features, values);
}

void drove_view_dense(const struct view *view, const struct kernels *kernels, size_t row,
                      float *values)
{
    if (view->data->rows.layout == LAYOUT_SPARSE) {
        spread_out(view, row, values);
    } else {
        drove_view_dense_part(view, kernels, row, (struct range){0, view->data->schema.features},
                              values);
    }
}

void drove_scale_entries(const struct scaling *scaling, size_t count, const uint32_t *columns,
                         const float *values, float *scaled)
{
    for (size_t i = 0; i < count; i++) {
        scaled[i] = scale_entry(scaling, columns[i], values[i]);
    }
}

const uint32_t *drove_view_pair(const struct view *view, size_t row)
{
    static const uint32_t nobody[2] = {UNSEEN_ENTITY, UNSEEN_ENTITY};
    const struct rows *rows = &view->data->rows;

    return is_readable(rows, row) ? rows->columns + 2 * row : nobody;
}

/* As far as L2: a whole row's lines would take up all of L1's miss buffers. */
static void prefetch_bytes(const void *start, size_t bytes)
{
    const size_t skew = (uintptr_t)start % CACHE_LINE;

    for (size_t offset = 0; offset < smaller(bytes + skew, MOST_PREFETCHED_BYTES);
         offset += CACHE_LINE) {
        __builtin_prefetch((const char *)start - skew + offset, 0, 2);
    }
}

void drove_view_prefetch(const struct view *view, size_t row)
{
    const struct rows *rows = &view->data->rows;
    const size_t entries = view_entries(view, row);

    switch (rows->layout) {
    case LAYOUT_SPARSE:
        prefetch_bytes(rows->columns + rows->starts[row], entries * sizeof *rows->columns);
        prefetch_bytes(rows->values + rows->starts[row], entries * sizeof *rows->values);
        break;
    case LAYOUT_DENSE:
        prefetch_bytes(rows->values + row * entries, entries * sizeof *rows->values);
        break;
    case LAYOUT_BYTES:
        prefetch_bytes(rows->bytes + row * entries, entries);
        break;
    case LAYOUT_PAIRS:
        __builtin_prefetch(rows->columns + row * entries);
        break;
    }
    if (rows->targets != NULL) {
        __builtin_prefetch(rows->targets + row);
    }
}

void drove_view_prefetch_part(const struct view *view, size_t row, struct range features)
{
    const struct rows *rows = &view->data->rows;
    const size_t start = row * view->data->schema.features + features.first;

    if (rows->layout == LAYOUT_BYTES) {
        prefetch_bytes(rows->bytes + start, features.count);
    } else {
        prefetch_bytes(rows->values + start, features.count * sizeof *rows->values);
    }
}

bool drove_view_intact(const struct view *view, drove_error *error)
{
    const struct mapping *mapping = view->data->rows.mapping;

    return mapping == NULL || mapping->intact(mapping, error);
}
