#include "train/step/touched.h"

#include <string.h>

struct touched drove_touched_take(size_t capacity, size_t width, uint32_t *slots, struct pool *pool)
{
    return (struct touched){
        .width = width,
        .slots = slots,
        .columns = drove_pool_take(pool, capacity + 1 + LIST_SLACK, sizeof(uint32_t)),
        .hits = drove_pool_take_zeroed(pool, capacity + 1 + LIST_SLACK, sizeof(float)),
        .sums = drove_pool_take_zeroed(pool, capacity + 1 + LIST_SLACK, width * sizeof(float)),
    };
}

static void add_narrow(struct touched *touched, struct sparse_row row, float delta)
{
    struct touched set = *touched; /* a copy, which stores to the lists cannot alias */

    for (size_t i = 0; i < row.count; i++) {
        set.sums[touch(&set, row.columns[i], 1)] += row.values[i] * delta;
    }
    touched->count = set.count;
}

void drove_touched_add_products(struct touched *touched, const struct kernels *kernels,
                                const struct activations *activations, size_t terms)
{
    const size_t width = touched->width;

    for (size_t term = 0; term < terms; term++) {
        const struct sparse_row row = activations->entries[term];
        const float *deltas = activations->deltas[0] + term * width;

        if (width == 1) {
            add_narrow(touched, row, *deltas);
            continue;
        }
        for (size_t i = 0; i < row.count; i++) {
            const size_t slot = touch(touched, row.columns[i], 1);

            kernels->add_scaled(width, row.values[i], deltas, touched->sums + slot * width);
        }
    }
}

void drove_touched_add_rows(struct touched *touched, const struct kernels *kernels,
                            const struct sparse_gradient *rows)
{
    const size_t width = touched->width;

    for (size_t i = 0; i < rows->count; i++) {
        const size_t slot = touch(touched, rows->columns[i], rows->hits[i]);

        if (width == 1) {
            touched->sums[slot] += rows->sums[i];
        } else {
            kernels->add_scaled(width, 1, rows->sums + i * width, touched->sums + slot * width);
        }
    }
}

struct sparse_gradient drove_touched_part(const struct touched *touched, struct range part)
{
    if (part.count == 0) {
        return (struct sparse_gradient){0};
    }
    return (struct sparse_gradient){
        .count = part.count,
        .columns = touched->columns + 1 + part.first,
        .hits = touched->hits + 1 + part.first,
        .sums = touched->sums + (1 + part.first) * touched->width,
    };
}

void drove_touched_clear(struct touched *touched)
{
    const size_t count = touched->count;

    if (count == 0) {
        return;
    }
    for (size_t slot = 1; touched->slots != NULL && slot <= count; slot++) {
        touched->slots[touched->columns[slot]] = 0;
    }
    memset(touched->hits + 1, 0, count * sizeof(float));
    memset(touched->sums + touched->width, 0, count * touched->width * sizeof(float));
    touched->count = 0;
}

void drove_touch_owned(struct touched *touched, struct range columns)
{
    for (size_t i = 0; i < columns.count; i++) {
        touch(touched, (uint32_t)(columns.first + i), 0);
    }
}
