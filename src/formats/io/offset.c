#include "formats/io/offset.h"

#include <float.h>
#include <math.h>

/* Numbers that lie this many times further from 0 than from each other lose three digits. */
#define LEAST_DISTANCE_IN_RANGES 1000.0

void drove_range_merge(struct number_range *range, const struct number_range *part)
{
    range->is_wide |= part->is_wide;
    if (!part->has_numbers) {
        return;
    }
    range->least = range->has_numbers ? fmin(range->least, part->least) : part->least;
    range->greatest = range->has_numbers ? fmax(range->greatest, part->greatest) : part->greatest;
    range->has_numbers = true;
    range->has_fractions |= part->has_fractions;
    range->is_rounded |= part->is_rounded;

    const double distance = fmax(range->least, -range->greatest);

    range->is_wide |= !(distance > LEAST_DISTANCE_IN_RANGES * (range->greatest - range->least));
}

void drove_range_add(struct number_range *range, double number)
{
    const struct number_range single = {
        .has_numbers = true,
        .has_fractions = number != floor(number),
        .is_rounded = number != (double)(float)number,
        .least = number,
        .greatest = number,
    };

    drove_range_merge(range, &single);
}

double drove_range_offset(const struct number_range *range)
{
    const bool may_vary = range->least < range->greatest || fabs(range->least) > 1 << FLT_MANT_DIG;
    const bool loses_digits = !range->is_wide && range->is_rounded && may_vary;

    return loses_digits ? range->least : 0;
}
