#include "kernels/bfloat16/trial.h"

#include "base/clock.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROWS ((size_t)96)
#define COLUMNS ((size_t)64)
#define DEPTH ((size_t)256)
#define ROUNDS 8

struct trial {
    float left[ROWS * DEPTH];
    float right[DEPTH * COLUMNS];
    float results[2][ROWS * COLUMNS];
};

static void draw_operand(const struct kernels *kernels, size_t count, float *values)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(random_uniform(count, i) - 0.5);
    }
    kernels->round_to_bfloat16(count, values, values);
}

static double time_product(const struct precision *precision, const struct kernels *kernels,
                           struct trial *trial, size_t side)
{
    const struct product product = {
        .rows = ROWS,
        .columns = COLUMNS,
        .depth = DEPTH,
        .left = trial->left,
        .left_row_stride = DEPTH,
        .left_depth_stride = 1,
        .right = trial->right,
        .right_stride = COLUMNS,
        .result = trial->results[side],
        .result_stride = COLUMNS,
    };
    const double start = seconds_now();

    precision->multiply(kernels, &product);
    return seconds_now() - start;
}

/* They take turns, and the best round of each counts, since anything may interrupt one. */
double drove_compare_speeds(const struct precision *version, const struct precision *rival,
                            const struct kernels *kernels)
{
    struct trial *trial = aligned_alloc(CACHE_LINE, sizeof *trial);
    double own = INFINITY;
    double rivals = INFINITY;

    if (trial == NULL) {
        return 0;
    }
    draw_operand(kernels, ROWS * DEPTH, trial->left);
    draw_operand(kernels, DEPTH * COLUMNS, trial->right);
    for (size_t round = 0; round < ROUNDS; round++) {
        own = fmin(own, time_product(version, kernels, trial, 0));
        rivals = fmin(rivals, time_product(rival, kernels, trial, 1));
    }

    const bool agree = memcmp((const void *)trial->results[0], (const void *)trial->results[1],
                              sizeof trial->results[0]) == 0;

    free(trial);
    return agree ? rivals / own : 0;
}

double drove_bfloat16_gain(const struct kernels *kernels)
{
    const struct precision *native = drove_native_bfloat16(kernels);

    return native != NULL ? drove_compare_speeds(native, &drove_float32, kernels) : 0;
}
