#include "base/exact_sum.h"

#include <math.h>

void drove_exact_sum_merge(struct exact_sum *sum, const struct exact_sum *part)
{
#pragma omp simd
    for (int bin = 0; bin < EXACT_SUM_BINS; bin++) {
        sum->bins[bin] += part->bins[bin];
    }
}

void drove_exact_sum_merge_atomically(struct exact_sum *sum, const struct exact_sum *part)
{
    for (int bin = 0; bin < EXACT_SUM_BINS; bin++) {
        if (part->bins[bin] != 0) {
            __atomic_fetch_add(&sum->bins[bin], part->bins[bin], __ATOMIC_RELAXED);
        }
    }
}

double drove_exact_sum_value(const struct exact_sum *sum)
{
    double unit = 0x1p-149; /* of the subnormals in bin 0, and of bin 1 too */
    double value = (double)sum->bins[0] * unit;

    for (int bin = 1; bin < EXACT_SUM_BINS - 1; bin++) {
        value += (double)sum->bins[bin] * unit;
        unit *= 2;
    }
    return sum->bins[EXACT_SUM_BINS - 1] == 0 ? value : NAN;
}
