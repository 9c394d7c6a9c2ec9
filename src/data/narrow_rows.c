#include "data/narrow_rows.h"

#include "kernels/per_isa.h"

#include <string.h>

#define MOST_FEATURES 256
#define BYTES_AHEAD 2048
#define MOST_ROWS_AHEAD 16

struct fetch {
    const struct view *view;
    const uint32_t *rows;
    size_t count;
    size_t listed; /* these rows and the upcoming ones */
    float *values;
};

bool drove_has_narrow_rows(const struct view *view)
{
    return view->data->rows.layout == LAYOUT_DENSE && view->data->schema.features > 0 &&
           view->data->schema.features <= MOST_FEATURES;
}

ELEMENTWISE void prefetch_row(const struct rows *rows, size_t features, size_t row)
{
    const float *values = rows->values + row * features;

    for (size_t j = 0; j < features; j += FLOATS_PER_LINE) {
        prefetch(values + j);
    }
    prefetch(values + features - 1);
    if (rows->targets != NULL) {
        prefetch(rows->targets + row);
    }
    if (rows->weights != NULL) {
        prefetch(rows->weights + row);
    }
}

ELEMENTWISE void scale_features(const struct scaling *scaling, size_t first, size_t count,
                                const float *stored, float *values)
{
    if (scaling->scale != NULL) {
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            values[first + j] = scale_value(scaling, first + j, stored[first + j]);
        }
    } else if (scaling->factor != 1) {
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            values[first + j] = stored[first + j] * scaling->factor;
        }
    } else {
        memcpy(values + first, stored + first, count * sizeof *values);
    }
}

/* In runs of a constant length, which become whole vectors. The last overlaps the one before. */
ELEMENTWISE void scale_in_runs(const struct scaling *scaling, size_t features, size_t run,
                               const float *stored, float *values)
{
    for (size_t first = 0; first + run < features; first += run) {
        scale_features(scaling, first, run, stored, values);
    }
    scale_features(scaling, features - run, run, stored, values);
}

ELEMENTWISE void scale_row(const struct scaling *scaling, size_t features, const float *stored,
                           float *values)
{
    if (features >= 16) {
        scale_in_runs(scaling, features, 16, stored, values);
    } else if (features >= 4) {
        scale_in_runs(scaling, features, 4, stored, values);
    } else {
        scale_in_runs(scaling, features, 1, stored, values);
    }
}

ELEMENTWISE void fetch_rows(const struct fetch *given)
{
    static const float zeros[MOST_FEATURES];
    const struct fetch fetch = *given;
    const struct rows rows = fetch.view->data->rows;
    const struct scaling scaling = fetch.view->scaling;
    const size_t features = fetch.view->data->schema.features;
    const size_t ahead = smaller(1 + BYTES_AHEAD / (features * sizeof(float)), MOST_ROWS_AHEAD);

    for (size_t i = 1; i < smaller(ahead, fetch.count); i++) {
        prefetch_row(&rows, features, fetch.rows[i]);
    }
    for (size_t i = 0; i < fetch.count; i++) {
        const size_t row = fetch.rows[i];

        if (i + ahead < fetch.listed) {
            prefetch_row(&rows, features, fetch.rows[i + ahead]);
        }
        scale_row(&scaling, features,
                  is_readable(&rows, row) ? rows.values + row * features : zeros,
                  fetch.values + i * features);
    }
}

COMPILE_PER_ISA(fetch_rows, const struct fetch *)

void drove_fetch_narrow_rows(const struct view *view, enum isa isa, const uint32_t *rows,
                             size_t count, size_t upcoming, float *values)
{
    static void (*const fetches[ISA_COUNT])(const struct fetch *) = PER_ISA(fetch_rows);

    fetches[isa](&(struct fetch){view, rows, count, count + upcoming, values});
}
