/* The gap is proved for the model that the user gets. Its weights are floats, and its scores are
 * worked out afresh, so neither rounding nor drift in the kept scores can flatter it. */
#include "train/solve/convex/centred.h"
#include "train/solve/convex/gap.h"
#include "train/solve/convex/state.h"

static void round_block(const void *context, struct range block, double *of_means)
{
    const struct convex *convex = context;
    const size_t outputs = convex->objective.problem.outputs;
    const size_t end = features_end(&convex->objective, block);
    const bool has_means = convex->now.standing.passes > 0;
    const double factor = 1 + convex->now.inflation;

    for (size_t k = 0; k < outputs; k++) {
        double sum = 0;

        for (size_t j = block.first + k; j < end; j += outputs) {
            const double weight = convex->best_weights[j] * factor;
            const double rounded = (float)weight;

            sum += has_means ? convex->diagonal.means[j] * (rounded - weight) : 0;
            convex->direction[j] = rounded;
        }
        of_means[k] = sum;
    }
}

/* The intercept makes up for what rounding the weights does to the mean score. */
void drove_round_weights(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    const size_t outputs = objective->problem.outputs;

    drove_crew_sum(&objective->crew, &objective->space.blocks, round_block, convex, outputs,
                   objective->notes);
    for (size_t k = 0, j = objective->intercept; owns_intercept(objective) && k < outputs;
         k++, j++) {
        convex->direction[j] =
            (float)(convex->best_weights[j] * (1 + convex->now.inflation) - objective->notes[k]);
    }
}

static struct standing standing_of_rounded(struct convex *convex, double inflation)
{
    struct objective *objective = &convex->objective;
    struct standing standing = convex->now.standing;

    convex->now.inflation = inflation;
    drove_round_weights(convex);
    drove_centred_multiply(objective, convex->direction, convex->moves);
    standing.loss = drove_risk(objective, &(struct score_line){.scores = convex->moves}).exact;
    standing.objective = standing.loss + drove_penalty_of(objective, convex->direction);
    return standing;
}

/* Where rows can be separated, the optimum may be tiny and have many of them exactly at a kink, and
 * rounding tips half of those over it. Slightly larger weights leave them a margin. */
static struct standing round_with_care(struct convex *convex)
{
    const double tolerance = convex->objective.problem.tolerance;
    const struct standing plain = standing_of_rounded(convex, 0);

    if (!has_kink(convex) ||
        plain.objective <= convex->now.standing.objective * (1 + tolerance / 10)) {
        return plain;
    }

    const struct standing inflated = standing_of_rounded(convex, tolerance / 4);

    if (inflated.objective < plain.objective) {
        return inflated;
    }
    convex->now.inflation = 0;
    return plain;
}

struct standing drove_prove(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    struct standing standing = round_with_care(convex);

    if (has_proof(&objective->problem.penalty)) {
        convex->now.bound = fmax(convex->now.bound,
                                 drove_lower_bound(objective, convex->scores, convex->direction));
        standing.gap = drove_relative_gap(standing.objective, convex->now.bound);
    }
    return standing;
}

/* Leaves the risk's gradient in `direction`, as it would be with the intercept solved for. Sums up
 * what the tangents' height lacks of their value at the weights. */
static void tilt_block(const void *context, struct range block, double *sum)
{
    const struct convex *convex = context;
    const struct objective *objective = &convex->objective;
    const size_t outputs = objective->problem.outputs;
    const bool is_free = intercept_is_free(objective);
    const size_t end = is_free ? features_end(objective, block) : range_end(block);
    double total = 0;

    for (size_t k = 0; k < outputs; k++) {
        const size_t intercept = objective->intercept + k;
        const double of_intercept = is_free ? convex->gradient[intercept] : 0;

        for (size_t j = block.first + k; j < end; j += outputs) {
            const struct weight_penalty penalty = penalty_at(objective, j);
            const double tilt = convex->gradient[j] - convex->diagonal.means[j] * of_intercept -
                                penalty.l2 * (convex->weights[j] - penalty.centre);

            convex->direction[j] = tilt;
            total += tilt * convex->weights[j];
        }
        if (intercept < range_end(block)) {
            total += of_intercept * of_intercept * convex->diagonal.inverses[intercept] / 2;
        }
    }
    *sum = total;
}

double drove_estimate_gap(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    double of_weights = 0;

    drove_crew_sum(&objective->crew, &objective->space.blocks, tilt_block, convex, 1, &of_weights);

    const double bound =
        drove_bound_of_plane(objective, convex->now.risk.tangent - of_weights, convex->direction);

    return drove_relative_gap(convex->now.standing.objective, fmax(bound, convex->now.bound));
}
