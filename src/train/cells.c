#include "train/cells.h"

#include <string.h>

#define MOST_COLUMNS_PER_ENTRY 4
#define PIECE 512

bool drove_cells_suit(const struct tensor *table, double entries)
{
    return table->width == 1 && (double)table->rows <= MOST_COLUMNS_PER_ENTRY * entries;
}

static void add_all(cell *cells, struct sparse_row row, float delta)
{
    for (size_t i = 0; i < row.count; i++) {
        cells[row.columns[i]] += (cell){row.values[i] * delta, 1};
    }
}

/* Whose an entry is cannot be predicted, so the own ones are first picked out with no branch. */
static void add_owned(cell *cells, struct sparse_row row, float delta, size_t worker,
                      size_t workers)
{
    uint32_t picked[PIECE];

    for (size_t first = 0; first < row.count; first += PIECE) {
        const size_t end = smaller(first + PIECE, row.count);
        size_t count = 0;

        for (size_t i = first; i < end; i++) {
            picked[count] = (uint32_t)i;
            count += owner_of(row.columns[i], workers) == worker;
        }
        for (size_t i = 0; i < count; i++) {
            cells[row.columns[picked[i]]] += (cell){row.values[picked[i]] * delta, 1};
        }
    }
}

void drove_cells_add(cell *cells, const struct factors *factors, size_t rows, size_t worker,
                     size_t workers)
{
    for (size_t row = 0; row < rows; row++) {
        if (row + ROWS_AHEAD < rows) {
            const struct sparse_row next = factors->entries[row + ROWS_AHEAD];

            for (size_t i = 0; i < next.count; i += FLOATS_PER_LINE) {
                __builtin_prefetch(next.columns + i, 0, 2);
                __builtin_prefetch(next.values + i, 0, 2);
            }
        }
        if (workers == 1) {
            add_all(cells, factors->entries[row], factors->deltas[0][row]);
        } else {
            add_owned(cells, factors->entries[row], factors->deltas[0][row], worker, workers);
        }
    }
}

void drove_cells_collect(cell *cells, size_t features, size_t worker, size_t workers,
                         struct touched *touched)
{
    const struct touched set = *touched;
    size_t next = 1;

    for (size_t first = 0; first < features; first += FLOATS_PER_LINE) {
        const size_t end = smaller(first + FLOATS_PER_LINE, features);

        if (owner_of((uint32_t)first, workers) != worker) {
            continue;
        }
        for (size_t column = first; column < end; column++) {
            const cell own = cells[column];
            uint32_t hit_bits = 0;

            memcpy(&hit_bits, (const float *)&own + 1, sizeof hit_bits);
            set.columns[next] = (uint32_t)column;
            set.sums[next] = own[0];
            set.hits[next] = own[1];
            next += hit_bits != 0;
            cells[column] = (cell){0, 0};
        }
    }
    touched->count = next - 1;
}
