/* Dividing by the Hessian's diagonal makes a feature's scale irrelevant, but not its offset, which
 * ties it to the intercept. With h the rows' curvatures, each feature is therefore centred first:
 *
 *     mean = sum of h x / sum of h              diagonal = sum of h (x - mean)^2 + l2
 *
 * As x'w + b = (x - mean)'w + (b + mean'w), that is only a change of variables. It is made in the
 * vectors, and the rows stay sparse:
 *
 *     a gradient goes in as      g[j] - mean[j] g[intercept]
 *     a step comes out with      d[intercept] - sum of mean[j] d[j]
 *
 * The curvatures move as the weights do: an outlier that is fitted stops counting. */
#include "train/solve/convex/directions/diagonal.h"

#include "train/solve/convex/centred.h"

/* A variance below this share of the mean square is rounding. */
#define LEAST_VARIANCE 1e-14

/* A weight on which nothing bends has no scale, and any will do. */
#define LEAST_CURVATURE 1e-200

static double inverse_of(double curvature)
{
    return curvature > LEAST_CURVATURE ? 1 / curvature : 1;
}

void drove_diagonal_refresh(const struct diagonal *diagonal)
{
    struct objective *objective = diagonal->objective;
    const size_t outputs = objective->problem.outputs;
    const struct range own = own_weights(objective);
    const size_t end = features_end(objective, own);
    double *inverse_totals = objective->notes;

    drove_centred_sum_columns(
        objective,
        &(struct column_sums){objective->curvatures, diagonal->means, diagonal->inverses});

    for (size_t k = 0, j = objective->intercept; k < outputs; k++, j++) {
        inverse_totals[k] = inverse_of(diagonal->means[j] + penalty_at(objective, j).l2);
        if (owns_intercept(objective)) {
            diagonal->inverses[j] = inverse_totals[k];
        }
    }
    for (size_t j = own.first, k = 0; j < end; j++, k = next_output(k, outputs)) {
        const double sum = diagonal->means[j];
        const double squares = diagonal->inverses[j];
        const double mean = sum * inverse_totals[k];
        const double variance = squares - sum * mean;
        const double least = LEAST_VARIANCE * squares;

        diagonal->means[j] = mean;
        diagonal->inverses[j] =
            inverse_of((variance > least ? variance : least) + penalty_at(objective, j).l2);
    }
    crew_wait(&objective->crew);
}

static double inverse_at(const struct diagonal *diagonal, size_t index)
{
    const double inverse = diagonal->inverses[index];

    return diagonal->movable == NULL || diagonal->movable[index] != 0 ? inverse : 0;
}

struct division {
    const struct diagonal *diagonal;
    const double *gradient;
    double *step;
};

static void divide_block(const void *context, struct range block, double *sums)
{
    const struct division *division = context;
    const struct diagonal diagonal = *division->diagonal;
    const size_t outputs = diagonal.objective->problem.outputs;
    const size_t end = features_end(diagonal.objective, block);

    for (size_t k = 0; k < outputs; k++) {
        const double of_intercept = division->gradient[diagonal.objective->intercept + k];
        double sum = 0;

        for (size_t j = block.first + k; j < end; j += outputs) {
            const double mean = diagonal.means[j];
            const double step =
                (division->gradient[j] - mean * of_intercept) * inverse_at(&diagonal, j);

            division->step[j] = step;
            sum += mean * step;
        }
        sums[k] = sum;
    }
}

void drove_uncentre(const struct objective *objective, const double *sums, double *vector)
{
    for (size_t k = 0; owns_intercept(objective) && k < objective->problem.outputs; k++) {
        vector[objective->intercept + k] -= sums[k];
    }
}

void drove_diagonal_divide(void *context, double *vector)
{
    const struct diagonal *diagonal = context;
    struct objective *objective = diagonal->objective;

    crew_wait(&objective->crew);
    drove_crew_sum(&objective->crew, &objective->space.blocks, divide_block,
                   &(struct division){diagonal, vector, vector}, objective->problem.outputs,
                   objective->notes);

    for (size_t j = objective->intercept; owns_intercept(objective) && j < objective->space.size;
         j++) {
        vector[j] *= diagonal->inverses[j];
    }
    drove_uncentre(objective, objective->notes, vector);
}

static void measure_block(const void *context, struct range block, double *sum)
{
    const struct division *division = context;
    const struct diagonal diagonal = *division->diagonal;
    const size_t outputs = diagonal.objective->problem.outputs;
    const size_t end = features_end(diagonal.objective, block);
    double total = 0;

    for (size_t k = 0; k < outputs; k++) {
        const size_t intercept = diagonal.objective->intercept + k;
        const double of_intercept = division->gradient[intercept];

        for (size_t j = block.first + k; j < end; j += outputs) {
            const double centred = division->gradient[j] - diagonal.means[j] * of_intercept;

            total += centred * centred * inverse_at(&diagonal, j);
        }
        if (intercept < range_end(block)) {
            total += of_intercept * of_intercept * diagonal.inverses[intercept];
        }
    }
    *sum = total;
}

double drove_diagonal_measure(void *context, const double *vector)
{
    const struct diagonal *diagonal = context;
    struct objective *objective = diagonal->objective;
    double sum = 0;

    drove_crew_sum(&objective->crew, &objective->space.blocks, measure_block,
                   &(struct division){diagonal, vector, NULL}, 1, &sum);
    return sum;
}
