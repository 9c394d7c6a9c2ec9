/* An optimiser turns gradients into changes of weights, element by element. It sees a span of
 * packed arrays, and never whether they are a dense tile or the weights a sparse batch touched. */
#ifndef DROVE_OPTIM_OPTIMIZER_H
#define DROVE_OPTIM_OPTIMIZER_H

#include "kernels/per_isa.h"

#define MAX_OPTIMIZER_STATE 3
#define OPTIMIZER_EPSILON 1e-8F

struct step {
    uint64_t number; /* from 1 */
    float rate;
    float momentum;

    /* 1 / (1 - decay^number), for moving averages that start at zero. */
    float mean_correction;
    float square_correction;
};

struct span {
    const struct step *step;
    size_t count;
    float *gradient;
    float *weights;
    float *state[MAX_OPTIMIZER_STATE]; /* zero before the first step */
    float *divisors;
    const float *seen_sums; /* state[2] when the gradient was found; NULL if it has not changed */
};

struct optimizer {
    const char *name;
    size_t state_per_weight;
    bool uses_momentum;
    bool revises; /* it sums the gradients in state[2], and makes up for late ones by `seen_sums` */
    double square_decay; /* of a bias-corrected average of squared gradients, or 0 */

    /* For an optimiser that adapts to the gradient's size: a rate that suits a linear model, and
     * one that suits a network. 0 where the rate must follow from the data's curvature. */
    double linear_rate;
    double network_rate;

    void (*apply[ISA_COUNT])(const struct span *span);

    /* For an adaptive optimiser: writes what each weight's rate is now divided by. */
    void (*find_divisors)(const struct span *span, enum isa isa);
};

/* Averages m of gradients and s of their squares, with these decays, obey s >= bound m^2 (by Cauchy
 * and Schwarz; a tenth is left for rounding). Holding s to that changes nothing for one worker.
 * But Hogwild! can keep one worker's m and another's s, which may be 0, and so divide by nothing.
 */
static inline float squares_bound(float mean_decay, float square_decay)
{
    return 0.9F * (1 - square_decay) * (1 - mean_decay * mean_decay / square_decay) /
           ((1 - mean_decay) * (1 - mean_decay));
}

/* The divisors of an optimiser that keeps squared gradients in state[0]. */
void drove_root_of_squares(const struct span *span, enum isa isa);

/* Ends with NULL. */
extern const struct optimizer *const drove_optimizers[];

/* NULL for an unknown name. */
const struct optimizer *drove_optimizer_named(const char *name);

struct step drove_step(const struct optimizer *optimizer, uint64_t number, double rate,
                       double momentum);

/* No choice of the user's: it keeps a model's statistics. Its step counts as so many batches. */
extern const struct optimizer drove_running_average;

struct step drove_running_step(uint64_t number, double batches);

#endif
