#include "train/solve/algebra/fetch.h"

#include "kernels/float_bits.h"
#include "kernels/per_isa.h"
#include "train/solve/algebra/doubles.h"

#include <string.h>

#define LINE DOUBLES_PER_LINE

typedef float float_line __attribute__((vector_size(LINE * sizeof(float))));
typedef int32_t bits_line __attribute__((vector_size(LINE * sizeof(float))));
typedef double double_line __attribute__((vector_size(LINE * sizeof(double))));

/* The same columns of some rows that lie end to end. */
struct stretches {
    const struct scaling *scaling;
    struct range columns;
    size_t count;
    const float *stored;
    size_t stored_stride;
    double *values;
    size_t stride;
    size_t ahead; /* how many floats further on to prefetch */
};

/* All scaling is done in single precision, to get the very numbers that the model is given. */
ELEMENTWISE void scale_row(const struct stretches *all, size_t row)
{
    const float *stored = all->stored + row * all->stored_stride;
    double *values = all->values + row * all->stride;

    for (size_t j = 0; all->ahead > 0 && j < all->columns.count; j += FLOATS_PER_LINE) {
        __builtin_prefetch(stored + j + all->ahead);
    }
    if (all->scaling->scale == NULL) {
#pragma omp simd simdlen(16)
        for (size_t j = 0; j < all->columns.count; j++) {
            values[j] = stored[j] * all->scaling->factor;
        }
        return;
    }
    for (size_t j = 0; j < all->columns.count; j++) {
        values[j] = scale_value(all->scaling, all->columns.first + j, stored[j]);
    }
}

/* A line of columns in all the rows, whose scaling meanwhile stays in registers. */
ELEMENTWISE void scale_line(const struct stretches *all, size_t j)
{
    const size_t column = all->columns.first + j;
    bits_line fill;
    float_line shift;
    float_line scale;

    memcpy(&fill, all->scaling->fill + column, sizeof fill);
    memcpy(&shift, all->scaling->shift + column, sizeof shift);
    memcpy(&scale, all->scaling->scale + column, sizeof scale);
    for (size_t i = 0; i < all->count; i++) {
        const float *stored = all->stored + i * all->stored_stride + j;
        bits_line bits;

        __builtin_prefetch(stored + all->ahead);
        memcpy(&bits, stored, sizeof bits);

        const bits_line is_missing = (bits & INT32_MAX) > (int32_t)FLOAT_EXPONENT_BITS;
        const float_line line = (float_line)((fill & is_missing) | (bits & ~is_missing));
        const double_line scaled = __builtin_convertvector((line - shift) * scale, double_line);

        memcpy(all->values + i * all->stride + j, &scaled, sizeof scaled);
    }
}

/* The last line overlaps the one before it, which spares short rows a slow tail. */
ELEMENTWISE void scale_stretches(const struct stretches *given)
{
    const struct scaling scaling = *given->scaling;
    const size_t count = given->columns.count;
    struct stretches all = *given;

    all.scaling = &scaling;
    if (scaling.scale == NULL || count < LINE) {
        for (size_t row = 0; row < all.count; row++) {
            scale_row(&all, row);
        }
        return;
    }
    for (size_t at = 0; at < count; at += LINE) {
        scale_line(&all, smaller(at, count - LINE));
    }
}

COMPILE_PER_ISA(scale_stretches, const struct stretches *)

static void scale(enum isa isa, const struct stretches *stretches)
{
    static void (*const scalers[ISA_COUNT])(const struct stretches *) = PER_ISA(scale_stretches);

    scalers[isa](stretches);
}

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
    const struct rows *rows = &view->data->rows;
    const size_t first = row * view->data->schema.features + columns.first;

    if (rows->layout == LAYOUT_SPARSE) {
        spread_out(view_sparse(view, row, room), columns, values);
    } else if (!is_readable(rows, row)) {
        memset(values, 0, columns.count * sizeof *values);
    } else {
        const bool has_bytes = rows->layout == LAYOUT_BYTES;

        if (has_bytes) {
            kernels->widen(columns.count, rows->bytes + first, room);
        }
        scale(kernels->isa, &(struct stretches){.scaling = &view->scaling,
                                                .columns = columns,
                                                .count = 1,
                                                .stored = has_bytes ? room : rows->values + first,
                                                .values = values});
    }
}

static struct range stored_part(const struct view *view, struct range columns)
{
    const size_t features = view->data->schema.features;

    return (struct range){columns.first,
                          smaller(columns.count, features - smaller(columns.first, features))};
}

void drove_fetch_row(const struct view *view, const struct kernels *kernels, size_t position,
                     struct range columns, float *room, double *values)
{
    const struct range stored = stored_part(view, columns);

    if (stored.count > 0) {
        fetch_features(view, kernels, view_row(view, position), stored, room, values);
    }
    for (size_t j = stored.count; j < columns.count; j++) {
        values[j] = columns.first + j == view->data->schema.features;
    }
}

static bool are_floats_in_order(const struct view *view)
{
    const struct rows *rows = &view->data->rows;

    return rows->layout == LAYOUT_DENSE && rows->mapping == NULL && view->subset == NULL;
}

void drove_fetch_rows(const struct view *view, const struct kernels *kernels,
                      struct range positions, struct range columns, float *room, double *values)
{
    const size_t features = view->data->schema.features;
    const struct range stored = stored_part(view, columns);

    if (are_floats_in_order(view) && stored.count > 0) {
        const struct stretches stretches = {
            .scaling = &view->scaling,
            .columns = stored,
            .count = positions.count,
            .stored = view->data->rows.values + positions.first * features + columns.first,
            .stored_stride = features,
            .values = values,
            .stride = columns.count,
            .ahead = positions.count * features,
        };

        scale(kernels->isa, &stretches);
        return;
    }
    for (size_t i = 0; i < positions.count && stored.count > 0; i++) {
        const size_t position = positions.first + i;

        if (stored.count == features && position + positions.count < view->count) {
            drove_view_prefetch(view, view_row(view, position + positions.count));
        }
        fetch_features(view, kernels, view_row(view, position), stored, room,
                       values + i * columns.count);
    }
}
