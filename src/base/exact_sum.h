/* A sum of floats that does not depend on their order, because nothing is rounded until it is
 * read: each term's significand is added, as an integer, to the bin of its exponent. Workers and
 * ranks can split a loss or a norm among them in any way and reach the same bits. */
#ifndef DROVE_BASE_EXACT_SUM_H
#define DROVE_BASE_EXACT_SUM_H

#include <stdint.h>
#include <string.h>

#define EXACT_SUM_BINS 256

/* Starts as {0}, and holds 2^39 terms. */
struct exact_sum {
    int64_t bins[EXACT_SUM_BINS];
};

static inline void exact_sum_add(struct exact_sum *sum, float term)
{
    uint32_t bits = 0;

    memcpy(&bits, &term, sizeof bits);

    const uint32_t exponent = (bits >> 23) & 0xFF;
    const int64_t significand = (bits & 0x7FFFFF) | (exponent != 0 ? 0x800000 : 0);

    /* The last bin takes infinities and NaNs, which must not cancel. */
    sum->bins[exponent] += bits >> 31 && exponent != 0xFF ? -significand : significand;
}

/* As two floats, which keep 48 of its bits. */
static inline void exact_sum_add_double(struct exact_sum *sum, double term)
{
    exact_sum_add(sum, (float)term);
    exact_sum_add(sum, (float)(term - (float)term));
}

void drove_exact_sum_merge(struct exact_sum *sum, const struct exact_sum *part);

/* The same while other threads merge into `sum` too. */
void drove_exact_sum_merge_atomically(struct exact_sum *sum, const struct exact_sum *part);

/* NaN if any term was not finite. */
double drove_exact_sum_value(const struct exact_sum *sum);

#endif
