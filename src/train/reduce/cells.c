#include "train/reduce/cells.h"

#include <stdatomic.h>

#define MOST_COLUMNS_PER_ENTRY 4
#define GROUP 8
#define PIECE 512

bool drove_cells_suit(const struct tensor *embedding, double entries)
{
    return embedding->width == 1 && (double)embedding->rows <= MOST_COLUMNS_PER_ENTRY * entries;
}

/* A load may wait until the addresses of all earlier stores are known, so a group's addresses are
 * found before any of its stores. The fence only keeps the compiler from undoing that. */
static void add_all(cell *cells, struct sparse_row row, float delta)
{
    size_t at = 0;

    for (; at + GROUP <= row.count; at += GROUP) {
        cell *targets[GROUP];

#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP; i++) {
            targets[i] = cells + row.columns[at + i];
        }
        atomic_signal_fence(memory_order_seq_cst);
#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP; i++) {
            *targets[i] += (cell){row.values[at + i] * delta, 1};
        }
    }
    for (; at < row.count; at++) {
        cells[row.columns[at]] += (cell){row.values[at] * delta, 1};
    }
}

static void add_owned(cell *cells, const struct kernels *kernels, struct sparse_row row,
                      float delta, struct range owned)
{
    uint32_t columns[PIECE + LIST_SLACK];
    float values[PIECE + LIST_SLACK];

    for (size_t at = 0; at < row.count; at += PIECE) {
        const struct sparse_row piece = {smaller(PIECE, row.count - at), row.columns + at,
                                         row.values + at};
        const size_t found = kernels->pick(&piece, owned, &(struct lists){columns, values, NULL});

        add_all(cells, (struct sparse_row){found, columns, values}, delta);
    }
}

static void prefetch_row(struct sparse_row row)
{
    for (size_t at = 0; at < row.count; at += FLOATS_PER_LINE) {
        __builtin_prefetch(row.columns + at, 0, 2);
        __builtin_prefetch(row.values + at, 0, 2);
    }
}

void drove_cells_add(cell *cells, const struct pass *pass, size_t rows, struct range columns)
{
    const struct sparse_row *entries = pass->activations->entries;
    const float *deltas = pass->activations->deltas[0];

    for (size_t row = 0; row < rows; row++) {
        if (row + ROWS_AHEAD < rows) {
            prefetch_row(entries[row + ROWS_AHEAD]);
        }
        if (columns.count == pass->model->widths[0]) {
            add_all(cells, entries[row], deltas[row]);
        } else {
            add_owned(cells, pass->kernels, entries[row], deltas[row], columns);
        }
    }
}

void drove_cells_collect(cell *cells, const struct pass *pass, struct range columns,
                         struct touched *touched)
{
    const struct lists lists = {touched->columns + 1, touched->sums + 1, touched->hits + 1};

    touched->count = pass->kernels->sweep((float *)cells, columns, &lists);
}
