/* What a step does to a statistic, in place of descent. The "gradient" is the batch's own value:
 *     s <- s + rate (g - s) */
#include "optim/optimizer.h"

#include <math.h>

#define DECAY 0.9

ELEMENTWISE void apply(const struct span *span)
{
    const float rate = span->step->rate;
    const float *values = span->gradient;
    float *averages = span->weights;

#pragma omp simd
    for (size_t i = 0; i < span->count; i++) {
        averages[i] += rate * (values[i] - averages[i]);
    }
}

COMPILE_PER_ISA(apply, const struct span *)

const struct optimizer drove_running_average = {.name = "running", .apply = PER_ISA(apply)};

/* As in Adam, the correction makes the average forget where it started. */
struct step drove_running_step(uint64_t number, double batches)
{
    const double rate = (1 - pow(DECAY, batches)) / (1 - pow(DECAY, (double)number));

    return (struct step){.number = number, .rate = (float)fmin(rate, 1)};
}
