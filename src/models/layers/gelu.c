/* The Gaussian error linear unit (Hendrycks and Gimpel), where Phi is the normal distribution and
 * phi its density:    y = x Phi(x)        dy/dx = Phi(x) + x phi(x) */
#include "kernels/per_isa.h"
#include "models/layers/layer.h"

#include <math.h>

#define DENSITY_AT_ZERO 0.3989422804F
#define LEAST_EXPONENT (-60.0F) /* keeps the density far from the slow, subnormal numbers */

ELEMENTWISE void find_exponents(const struct units *units)
{
    const float *values = units->values;
    float *exponents = units->kept;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        const float exponent = -0.5F * values[i] * values[i];

        exponents[i] = exponent < LEAST_EXPONENT ? LEAST_EXPONENT : exponent;
    }
}

/* (1 - Phi(x)) / phi(x) for x >= 0, which gives Phi within 1e-7: Abramowitz and Stegun, 26.2.17. */
ELEMENTWISE float mills_ratio(float x)
{
    const float t = 1 / (1 + 0.2316419F * x);

    return t * (0.319381530F +
                t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
}

/* `kept` arrives as exp(-x^2 / 2), and leaves as the slopes. */
ELEMENTWISE void gate(const struct units *units)
{
    float *values = units->values;
    float *kept = units->kept;

#pragma omp simd
    for (size_t i = 0; i < units->count; i++) {
        const float x = values[i];
        const float density = DENSITY_AT_ZERO * kept[i];
        const float tail = density * mills_ratio(fabsf(x));
        const float below = x < 0 ? tail : 1 - tail;

        values[i] = x * below;
        kept[i] = below + x * density;
    }
}

COMPILE_PER_ISA(find_exponents, const struct units *)
COMPILE_PER_ISA(gate, const struct units *)

static void activate(const struct units *units)
{
    static void (*const exponents[ISA_COUNT])(const struct units *) = PER_ISA(find_exponents);
    static void (*const gates[ISA_COUNT])(const struct units *) = PER_ISA(gate);

    exponents[units->kernels->isa](units);
    units->kernels->exp(units->count, units->kept);
    gates[units->kernels->isa](units);
}

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    apply_to_units(pass, layer, columns, activate);
}

const struct layer_kind drove_gelu = {
    .name = "gelu",
    .format_version = 2,
    .keeps_units = true,
    .forward = forward,
    .backward = drove_multiply_by_slopes,
};
