/* A kink has all its curvature at one point, so what counts is how densely rows lie there. That is
 * estimated with a triangular kernel, whose width follows the rows' mean loss. */
#include "train/solve/convex/measure.h"

#include "train/solve/convex/risk.h"

#define WIDTH_PER_LOSS 2
#define LEAST_WIDTH 0.1

struct scored {
    const struct objective *objective;
    const double *scores;
};

static struct kink kink_at(const struct objective *objective, size_t index)
{
    const size_t outputs = objective->problem.outputs;
    const struct comparison how = {NULL, outputs, objective->problem.quantile};

    return objective->problem.loss->kink(&how, index % outputs,
                                         objective->targets[index / outputs]);
}

static void add_losses(const void *context, struct range block, double *sum)
{
    const struct scored *rows = context;
    const size_t outputs = rows->objective->problem.outputs;

    for (size_t i = block.first * outputs; i < range_end(block) * outputs; i++) {
        const struct kink kink = kink_at(rows->objective, i);
        const double distance = rows->scores[i] - kink.at;

        *sum += rows->objective->row_weights[i / outputs] *
                fmax(kink.left_slope * distance, kink.right_slope * distance);
    }
}

static void spread_kinks(struct objective *objective, const double *scores)
{
    const size_t outputs = objective->problem.outputs;
    const struct range own = own_scores(objective);
    double loss = 0;

    drove_crew_sum(&objective->crew, &objective->matrix.rows, add_losses,
                   &(struct scored){objective, scores}, 1, &loss);

    const double width = fmax(WIDTH_PER_LOSS * loss / (double)outputs, LEAST_WIDTH);

    for (size_t i = own.first; i < range_end(own); i++) {
        const struct kink kink = kink_at(objective, i);
        const double density = fmax(1 - fabs(scores[i] - kink.at) / width, 0) / width;

        objective->curvatures[i] =
            objective->row_weights[i / outputs] * (kink.right_slope - kink.left_slope) * density;
    }
}

void drove_measure_curvature(struct objective *objective, const double *scores, double *couplings,
                             double *diagonal)
{
    if (objective->problem.loss->expand != NULL) {
        drove_risk(objective, &(struct score_line){.scores = scores});
    } else {
        spread_kinks(objective, scores);
    }
    drove_matrix_sum_columns(&objective->matrix, &objective->crew,
                             &(struct column_sums){objective->curvatures, couplings, diagonal});
}
