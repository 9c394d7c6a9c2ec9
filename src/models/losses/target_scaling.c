#include "models/losses/target_scaling.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define SIGN_BIT 0x80000000U
#define DIGIT_BITS 8
#define DIGITS (1U << DIGIT_BITS)

/* The targets, or their distances from a centre. */
struct sample {
    const struct view *view;
    const struct ranks *ranks;
    bool of_distances;
    float centre;
    bool skips_zeros;
};

/* Keys are in the order of their floats. */
static uint32_t key_of(float value)
{
    uint32_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    return (bits & SIGN_BIT) != 0 ? ~bits : bits | SIGN_BIT;
}

static float float_of(uint32_t key)
{
    const uint32_t bits = (key & SIGN_BIT) != 0 ? key & ~SIGN_BIT : ~key;
    float value = 0;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Counts the digit at `shift`, of the keys that have the prefix above it. Returns their number. */
static int64_t count_digits(const struct sample *sample, uint64_t prefix, int shift,
                            int64_t counts[DIGITS])
{
    const struct view *view = sample->view;
    int64_t total = 0;

    memset(counts, 0, DIGITS * sizeof *counts);
    for (size_t position = 0; position < view->count; position++) {
        const float target = view->data->rows.targets[view_row(view, position)];
        const float value = sample->of_distances ? fabsf(target - sample->centre) : target;
        const uint64_t head = key_of(value) >> shift;

        counts[head % DIGITS] += head / DIGITS == prefix && !(sample->skips_zeros && value == 0);
    }
    sum_over_ranks(sample->ranks, counts, DIGITS, SUM_INT64S);
    for (size_t digit = 0; digit < DIGITS; digit++) {
        total += counts[digit];
    }
    return total;
}

/* The least value that this share of the sample does not exceed, or 0 if it is empty. Radix
 * selection copies nothing, and ranks exchange only counts. */
static float quantile_of(const struct sample *sample, double share)
{
    int64_t counts[DIGITS];
    int64_t place = 0; /* from 1, among the keys with the prefix */
    uint32_t prefix = 0;

    for (int shift = 32 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        const int64_t total = count_digits(sample, prefix, shift, counts);
        uint32_t digit = 0;

        if (total == 0) {
            return 0;
        }
        place = place > 0 ? place : (int64_t)ceil(share * (double)total);
        for (; digit + 1 < DIGITS && counts[digit] < place; digit++) {
            place -= counts[digit];
        }
        prefix = prefix * DIGITS + digit;
    }
    return float_of(prefix);
}

static float usable(double scale)
{
    return scale >= FLT_MIN && scale <= FLT_MAX ? (float)scale : 1;
}

void drove_scale_targets_by_distance(struct scaling *scaling, const struct view *view,
                                     const struct ranks *ranks, double share)
{
    struct sample sample = {.view = view, .ranks = ranks};

    sample.centre = quantile_of(&sample, 0.5);
    sample.of_distances = true;

    float distance = quantile_of(&sample, share);

    if (distance == 0) {
        sample.skips_zeros = true;
        distance = quantile_of(&sample, share);
    }
    scaling->target_shift = sample.centre;
    scaling->target_scale = usable(distance);
}

void drove_scale_targets_by_mean(struct scaling *scaling, const struct view *view,
                                 const struct ranks *ranks)
{
    double sum_and_count[2] = {0, (double)view->count};

    for (size_t position = 0; position < view->count; position++) {
        sum_and_count[0] += view->data->rows.targets[view_row(view, position)];
    }
    sum_over_ranks(ranks, sum_and_count, 2, SUM_DOUBLES);
    scaling->target_shift = 0;
    scaling->target_scale = usable(sum_and_count[0] / sum_and_count[1]);
}
