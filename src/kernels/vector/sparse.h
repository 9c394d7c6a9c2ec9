/* Kernels on a few scattered rows of an embedding. Wide rows are vectorised across the width. Rows
 * of one float take scalar loads, which beat a hardware gather. */
#ifndef DROVE_KERNELS_VECTOR_SPARSE_H
#define DROVE_KERNELS_VECTOR_SPARSE_H

#include "kernels/kernels.h"
#include "kernels/vector/elementwise.h"

#include <stdatomic.h>
#include <string.h>

#define SPARSE_CHAINS 4 /* independent sums, to hide a multiply-add's latency */
#define SPARSE_VECTORS 4
#define SCATTER_GROUP 8

INLINE float sparse_dot(const struct sparse_row *row, struct embedding view)
{
    float chains[SPARSE_CHAINS] = {0};
    size_t at = 0;

    for (; at + SPARSE_CHAINS <= row->count; at += SPARSE_CHAINS) {
        UNROLLED
        for (size_t i = 0; i < SPARSE_CHAINS; i++) {
            const float weight = *look_up(view, row->columns[at + i], 1);

            chains[i] = fmaf(row->values[at + i], weight, chains[i]);
        }
    }
    for (; at < row->count; at++) {
        chains[0] = fmaf(row->values[at], *look_up(view, row->columns[at], 1), chains[0]);
    }
    return (chains[0] + chains[1]) + (chains[2] + chains[3]);
}

/* Adds to sums[columns], which stay in a constant number of registers meanwhile. */
INLINE void sparse_multiply_columns(const struct sparse_row *row, const struct embedding *embedding,
                                    struct range columns, size_t vectors, float *sums)
{
    const struct embedding view = *embedding;
    vector parts[SPARSE_VECTORS];

    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        parts[i] = load_part(sums + columns.first, i, vectors, columns.count);
    }

    for (size_t entry = 0; entry < row->count; entry++) {
        const float *weights = look_up(view, row->columns[entry], embedding->width) + columns.first;
        const vector value = broadcast(row->values[entry]);

        UNROLLED
        for (size_t i = 0; i < vectors; i++) {
            parts[i] = multiply_add(value, load_part(weights, i, vectors, columns.count), parts[i]);
        }
    }

    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        store_part(sums + columns.first, parts[i], i, vectors, columns.count);
    }
}

/* Not inlined, or every short row of width 1 would pay for saving its registers. */
__attribute__((noinline)) static void
sparse_multiply_wide(const struct sparse_row *row, const struct embedding *embedding, float *sums)
{
    for (size_t first = 0; first < embedding->width; first += SPARSE_VECTORS * LANES) {
        const struct range columns = {first,
                                      smaller(embedding->width - first, SPARSE_VECTORS * LANES)};

        if (columns.count <= LANES) {
            sparse_multiply_columns(row, embedding, columns, 1, sums);
        } else if (columns.count <= 2 * LANES) {
            sparse_multiply_columns(row, embedding, columns, 2, sums);
        } else if (columns.count <= 3 * LANES) {
            sparse_multiply_columns(row, embedding, columns, 3, sums);
        } else {
            sparse_multiply_columns(row, embedding, columns, 4, sums);
        }
    }
}

static void sparse_multiply(const struct sparse_row *row, const struct embedding *embedding,
                            float *sums)
{
    if (embedding->width != 1) {
        sparse_multiply_wide(row, embedding, sums);
    } else if (embedding->hot_rows > 0) {
        *sums += sparse_dot(row, *embedding);
    } else {
        *sums += sparse_dot(row, (struct embedding){.shared = embedding->shared});
    }
}

static void gather(const struct embedding *embedding, size_t count, const uint32_t *rows,
                   float *packed)
{
    const struct embedding view = *embedding;
    const size_t width = embedding->width;

    if (width == 1) {
        for (size_t i = 0; i < count; i++) {
            packed[i] = *look_up(view, rows[i], 1);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        copy(width, look_up(view, rows[i], width), packed + i * width);
    }
}

/* A load may wait until the addresses of all earlier stores are known, so a group's loads all come
 * before its stores. */
INLINE void scatter_narrow(struct embedding view, size_t count, const uint32_t *rows,
                           const float *packed)
{
    size_t at = 0;

    for (; at + SCATTER_GROUP <= count; at += SCATTER_GROUP) {
        float *targets[SCATTER_GROUP];
        float values[SCATTER_GROUP];

        UNROLLED
        for (size_t i = 0; i < SCATTER_GROUP; i++) {
            targets[i] = look_up(view, rows[at + i], 1);
            values[i] = packed[at + i];
        }
        atomic_signal_fence(memory_order_seq_cst);
        UNROLLED
        for (size_t i = 0; i < SCATTER_GROUP; i++) {
            *targets[i] = values[i];
        }
    }
    for (; at < count; at++) {
        *look_up(view, rows[at], 1) = packed[at];
    }
}

static void scatter(const struct embedding *embedding, size_t count, const uint32_t *rows,
                    const float *packed)
{
    const struct embedding view = *embedding;
    const size_t width = embedding->width;

    if (width == 1) {
        scatter_narrow(view, count, rows, packed);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        copy(width, packed + i * width, look_up(view, rows[i], width));
    }
}

/* Scattered floats are put into and taken out of a vector one by one, which is cheapest in 128
 * bits. */
#define QUAD ((size_t)4)

typedef float quad __attribute__((vector_size(QUAD * sizeof(float))));
typedef int32_t quad_bits __attribute__((vector_size(sizeof(quad))));

INLINE quad at_most(quad values, float most)
{
    const quad limits = {most, most, most, most};
    const quad_bits is_less = values < limits;

    return (quad)(((quad_bits)values & is_less) | ((quad_bits)limits & ~is_less));
}

/* On `count` entries from `first`. Returns their changes, and zeros in the other lanes. */
INLINE quad step_entries(const struct sparse_step *step, size_t first, size_t count)
{
    float *places[QUAD];
    quad values = {0};
    quad penalties = {0};
    quad shares = {1, 1, 1, 1};
    quad old = {0};

    memcpy(&values, step->row.values + first, count * sizeof(float));
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        const uint32_t column = step->row.columns[first + i];

        places[i] = look_up(step->weights, column, 1);
        old[i] = *places[i];
        penalties[i] = column_penalty(step, column);
        shares[i] = column_share(step, column);
    }

    const quad shrinks = at_most(step->shrink * penalties, step->most_shrink);
    const quad changes = step->pull * values - shrinks * old;
    const quad moved = old + shares * changes;

    UNROLLED
    for (size_t i = 0; i < count; i++) {
        *places[i] = moved[i];
    }
    return changes;
}

INLINE void prefetch_entry(struct sparse_row row, size_t entry)
{
    __builtin_prefetch(row.columns + entry, 0, 2);
    __builtin_prefetch(row.values + entry, 0, 2);
}

/* The upcoming entries are asked for a line at a time: all at once, they would stall the core. */
INLINE float step_row(struct sparse_step step)
{
    quad squares = {0};
    size_t asked = 0;
    size_t at = 0;

    for (; at + 2 * QUAD <= step.row.count; at += 2 * QUAD) {
        const quad first = step_entries(&step, at, QUAD);
        const quad second = step_entries(&step, at + QUAD, QUAD);

        squares += first * first + second * second;
        if (asked < step.upcoming.count) {
            prefetch_entry(step.upcoming, asked);
            asked += FLOATS_PER_LINE;
        }
    }
    for (; at < step.row.count; at++) {
        const quad last = step_entries(&step, at, 1);

        squares[0] += last[0] * last[0];
    }

    for (; asked < step.upcoming.count; asked += FLOATS_PER_LINE) {
        prefetch_entry(step.upcoming, asked);
    }
    if (step.upcoming.count > 0) {
        prefetch_entry(step.upcoming, step.upcoming.count - 1);
    }
    return (squares[0] + squares[1]) + (squares[2] + squares[3]);
}

/* The compiler leaves out of each copy the look-ups that it does not need. */
static float step_sparse(const struct sparse_step *given)
{
    const struct sparse_step step = *given;

    if (step.shares != NULL) {
        return step_row(step);
    }
    if (step.weights.hot_rows > 0) {
        return step_row(step);
    }
    if (step.penalty_lines != NULL) {
        return step_row(step);
    }
    return step_row(step);
}

#endif
