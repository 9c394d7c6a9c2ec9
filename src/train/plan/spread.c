#include "train/plan/spread.h"

#include <math.h>

#define SAMPLE_ROWS 256
#define COMPARED_FEATURES 256 /* the most frequent */

#define WANTED_LENGTH 4.0
#define SHORTEST_SHRUNK_LENGTH 0.5 /* of rows that the factor has made shorter */
#define SHORTEST_LENGTH (1.0 / 64)

struct sample {
    double rows;
    double entries;
    double holders[COMPARED_FEATURES];
    double sums[COMPARED_FEATURES];
    double squares[COMPARED_FEATURES];
};

/* Rows are drawn by their place in the whole file, so any number of ranks draws the same. */
static void take_sample(struct sample *sample, const struct view *view, size_t total_rows,
                        const struct ranks *ranks)
{
    for (size_t position = 0; position < view->count; position++) {
        const size_t row = view_row(view, position);
        const size_t place =
            view->data->sharded ? row * rank_count(ranks) + rank_index(ranks) : row;

        if (random_below(FOR_SAMPLES, place, total_rows) >= SAMPLE_ROWS) {
            continue;
        }

        const struct sparse_row entries = stored_row(&view->data->rows, row);

        sample->rows++;
        sample->entries += (double)entries.count;
        for (size_t i = 0; i < entries.count; i++) {
            const uint32_t j = entries.columns[i];

            if (j < COMPARED_FEATURES) {
                sample->holders[j]++;
                sample->sums[j] += entries.values[i];
                sample->squares[j] += (double)entries.values[i] * entries.values[i];
            }
        }
    }
    sum_over_ranks(ranks, sample, sizeof *sample / sizeof(double), SUM_DOUBLES);
}

/* The length that a row would have if every entry varied like the steadiest of the features that
 * most rows hold. Infinite for data such as text, where those are a small part of a row. */
static double least_length(const struct sample *sample)
{
    double common_entries = 0;
    double least_variance = INFINITY;

    for (size_t j = 0; j < COMPARED_FEATURES; j++) {
        const double mean_square = sample->squares[j] / sample->rows;
        const double variance = mean_square - pow(sample->sums[j] / sample->rows, 2);

        if (2 * sample->holders[j] > sample->rows) {
            common_entries += sample->holders[j];
            least_variance =
                variance > 1e-13 * mean_square ? fmin(least_variance, variance) : least_variance;
        }
    }
    return 2 * common_entries > sample->entries
               ? sqrt(least_variance * sample->entries / sample->rows)
               : INFINITY;
}

double drove_spread_correction(const struct view *view, size_t total_rows,
                               const struct ranks *ranks)
{
    const double factor = view->scaling.factor;
    struct sample sample = {0};

    take_sample(&sample, view, total_rows, ranks);

    const double length = least_length(&sample) * factor;

    if (length >= (factor < 1 ? SHORTEST_SHRUNK_LENGTH : SHORTEST_LENGTH)) {
        return 1;
    }
    return exp2(round(log2(WANTED_LENGTH / length)));
}
