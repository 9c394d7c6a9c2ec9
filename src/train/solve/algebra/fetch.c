#include "train/solve/algebra/fetch.h"

#include "kernels/per_isa.h"

#include <math.h>
#include <string.h>

struct stretch {
    const struct scaling *scaling;
    struct range columns;
    const float *stored;
    double *values;
};

/* The scaling is done in single precision, to get the very numbers that the model is given. */
ELEMENTWISE void scale_stretch(const struct stretch *stretch)
{
    const struct scaling *scaling = stretch->scaling;
    const size_t count = stretch->columns.count;
    const float *stored = stretch->stored;
    const float factor = scaling->factor;
    double *values = stretch->values;

    if (scaling->scale == NULL) {
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            values[j] = stored[j] * factor;
        }
        return;
    }

    const float *fills = scaling->fill + stretch->columns.first;
    const float *shifts = scaling->shift + stretch->columns.first;
    const float *scales = scaling->scale + stretch->columns.first;

#pragma omp simd
    for (size_t j = 0; j < count; j++) {
        const float fill = fills[j];

        values[j] = ((isnan(stored[j]) ? fill : stored[j]) - shifts[j]) * scales[j];
    }
}

COMPILE_PER_ISA(scale_stretch, const struct stretch *)

static void spread_out(struct sparse_row row, struct range columns, double *values)
{
    memset(values, 0, columns.count * sizeof *values);
    for (size_t i = 0; i < row.count; i++) {
        const size_t place = row.columns[i] - columns.first;

        if (place < columns.count) {
            values[place] = row.values[i];
        }
    }
}

static void fetch_features(const struct view *view, const struct kernels *kernels, size_t row,
                           struct range columns, float *room, double *values)
{
    static void (*const scale[ISA_COUNT])(const struct stretch *) = PER_ISA(scale_stretch);
    const struct rows *rows = &view->data->rows;
    const size_t first = row * view->data->schema.features + columns.first;
    struct mapping *mapping = rows->mapping;

    if (rows->layout == LAYOUT_SPARSE) {
        spread_out(drove_view_sparse(view, row, room), columns, values);
    } else if (mapping != NULL && !mapping->admit(mapping, row / mapping->block_rows)) {
        memset(values, 0, columns.count * sizeof *values);
    } else if (rows->layout == LAYOUT_BYTES) {
        kernels->widen(columns.count, rows->bytes + first, room);
        scale[kernels->isa](&(struct stretch){&view->scaling, columns, room, values});
    } else {
        scale[kernels->isa](
            &(struct stretch){&view->scaling, columns, rows->values + first, values});
    }
}

void drove_fetch_row(const struct view *view, const struct kernels *kernels, size_t position,
                     struct range columns, float *room, double *values)
{
    const size_t features = view->data->schema.features;
    const size_t stored = smaller(columns.count, features - smaller(columns.first, features));

    if (stored > 0) {
        fetch_features(view, kernels, view_row(view, position),
                       (struct range){columns.first, stored}, room, values);
    }
    for (size_t j = stored; j < columns.count; j++) {
        values[j] = columns.first + j == features;
    }
}
