/* The exponential and the logarithm in double precision, without branches or calls, so that loops
 * over them are vectorised. Both are good to a few units in the last place. */
#ifndef DROVE_MODELS_LOSSES_ELEMENTARY_H
#define DROVE_MODELS_LOSSES_ELEMENTARY_H

#include "kernels/per_isa.h"

#include <string.h>

/* exp(x) for x up to 709, and 0 below -708. With x = n log 2 + r, it is 2^n times the series in r.
 */
ELEMENTWISE double exponential(double x)
{
    const double rounder = 0x1.8p52; /* a sum with it holds the nearest integer in its low bits */
    const double rounded = x * 0x1.71547652b82fep0 + rounder;
    const double n = rounded - rounder;
    const double r = (x - n * 0x1.62e42fee00000p-1) - n * 0x1.a39ef35793c76p-33;
    const double r2 = r * r;
    const double r4 = r2 * r2;
    const double from_2 = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
    const double from_6 = (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
    const double from_10 = (1. / 3628800 + r * (1. / 39916800)) + r2 * (1. / 479001600);
    const double series = 1 + (r + r2 * (from_2 + r4 * (from_6 + r4 * from_10)));
    uint64_t bits = 0;
    double power = 0;

    memcpy(&bits, &rounded, sizeof bits);
    bits = (bits + 1023) << 52;
    memcpy(&power, &bits, sizeof power);
    return x < -708 ? 0 : series * power;
}

/* log(1 + x) for x from 0 to 1, as 2 atanh(s) with s = x / (2 + x). The larger x are first halved
 * around 1, which keeps s below 0.18. */
ELEMENTWISE double log_one_plus(double x)
{
    const bool is_halved = x > 0.4142;
    const double s = (x - (is_halved ? 1 : 0)) / (x + (is_halved ? 3 : 2));
    const double s2 = s * s;
    const double s4 = s2 * s2;
    const double s8 = s4 * s4;
    const double from_1 = (1 + s2 * (1. / 3)) + s4 * (1. / 5 + s2 * (1. / 7));
    const double from_9 = (1. / 9 + s2 * (1. / 11)) + s4 * (1. / 13 + s2 * (1. / 15));
    const double from_17 = 1. / 17 + s2 * (1. / 19);

    return 2 * s * (from_1 + s8 * (from_9 + s8 * from_17)) + (is_halved ? 0x1.62e42fefa39efp-1 : 0);
}

#endif
