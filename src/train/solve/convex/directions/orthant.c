/* While no weight changes its sign, the L1 penalty is linear, and the objective smooth (Andrew and
 * Gao 2007). A step therefore has three parts:
 *
 *  1. Choose the orthant. Each weight asks where it would go if it alone could move. One that would
 *     reach zero, or stay there, is sent to zero. The others are free, on their side of it.
 *  2. Take the L-BFGS direction in the free weights, with l1 times their signs in the gradient.
 *  3. Stop at zero each weight that this would carry across. */
#include "train/solve/convex/directions/orthant.h"

static int8_t choose_sign(double weight, double slope, double inverse, double l1)
{
    const double side = weight != 0 ? weight : -slope;
    const int8_t sign = side > 0 ? 1 : -1;

    return (int8_t)(sign * (weight - slope * inverse) > l1 * inverse ? sign : 0);
}

static void choose_orthant(const struct orthant_step *given)
{
    const struct orthant_step step = *given;
    const struct diagonal diagonal = *step.diagonal;
    const struct objective *objective = diagonal.objective;
    const size_t outputs = objective->problem.outputs;
    const double l1 = objective->problem.penalty.l1;
    const double *of_intercept = step.gradient + objective->intercept;
    const struct range own = own_weights(objective);
    const size_t end = features_end(objective, own);

    for (size_t j = own.first, k = 0; j < end; j++, k = next_output(k, outputs)) {
        const double centred = step.gradient[j] - diagonal.means[j] * of_intercept[k];
        const int8_t sign = choose_sign(step.weights[j], centred, diagonal.inverses[j], l1);

        step.signs[j] = sign;
        step.direction[j] = sign != 0 ? step.gradient[j] + l1 * sign : 0;
    }
    for (size_t k = 0; owns_intercept(objective) && k < outputs; k++) {
        step.direction[objective->intercept + k] = of_intercept[k];
    }
}

static void stop_at_zero(const void *context, struct range block, double *of_means)
{
    const struct orthant_step step = *(const struct orthant_step *)context;
    const size_t outputs = step.diagonal->objective->problem.outputs;
    const size_t end = features_end(step.diagonal->objective, block);

    for (size_t j = block.first, k = 0; j < end; j++, k = next_output(k, outputs)) {
        const double reached = step.weights[j] + step.direction[j];

        if (reached != 0 && step.signs[j] * reached <= 0) {
            of_means[k] -= step.diagonal->means[j] * reached;
            step.direction[j] = -step.weights[j];
        }
    }
}

void drove_orthant_direction(const struct orthant_step *step, const struct lbfgs *lbfgs)
{
    struct objective *objective = step->diagonal->objective;
    struct diagonal of_free = *step->diagonal;
    const struct preconditioner preconditioner = {drove_diagonal_divide, drove_diagonal_measure,
                                                  &of_free};

    choose_orthant(step);

    of_free.movable = step->signs;
    drove_lbfgs_direction(lbfgs, &objective->crew, &objective->space, &preconditioner,
                          step->direction);

    drove_crew_sum(&objective->crew, &objective->space.blocks, stop_at_zero, step,
                   objective->problem.outputs, objective->notes);
    drove_uncentre(objective, objective->notes, step->direction);
}
