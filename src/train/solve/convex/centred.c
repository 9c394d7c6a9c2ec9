/* As x'w + b = (x - m)'w + (b + m'w), the means m are never taken off a row, and it stays sparse.
 */
#include "train/solve/convex/centred.h"

struct weighted {
    const struct objective *objective;
    const double *weights;
};

static void score_block(const void *context, struct range block, double *scores)
{
    const struct weighted *of = context;
    const struct convex_problem *problem = &of->objective->problem;
    const size_t end = features_end(of->objective, block);

    for (size_t j = block.first, k = 0; j < end; j++, k = next_output(k, problem->outputs)) {
        scores[k] += problem->penalty.means[j] * of->weights[j];
    }
}

/* m'w, in the objective's notes. */
static const double *score_means(struct objective *objective, const double *weights)
{
    drove_crew_sum(&objective->crew, &objective->space.blocks, score_block,
                   &(struct weighted){objective, weights}, objective->problem.outputs,
                   objective->notes);
    return objective->notes;
}

void drove_centred_multiply(struct objective *objective, const double *weights, double *scores)
{
    drove_matrix_multiply(&objective->matrix, &objective->crew, weights, scores);
    if (objective->problem.penalty.means == NULL) {
        return;
    }

    const double *of_means = score_means(objective, weights);
    const size_t outputs = objective->problem.outputs;
    const struct range own = own_scores(objective);

    for (size_t i = own.first, k = 0; i < range_end(own); i++, k = next_output(k, outputs)) {
        scores[i] -= of_means[k];
    }
}

void drove_centred_sum_columns(struct objective *objective, const struct column_sums *job)
{
    const double *means = objective->problem.penalty.means;

    drove_matrix_sum_columns(&objective->matrix, &objective->crew, job);
    if (means == NULL) {
        return;
    }

    const double *totals = job->sums + objective->intercept;
    const size_t outputs = objective->problem.outputs;
    const struct range own = own_weights(objective);
    const size_t end = features_end(objective, own);

    for (size_t j = own.first, k = 0; j < end; j++, k = next_output(k, outputs)) {
        if (job->squares != NULL) {
            job->squares[j] += means[j] * (means[j] * totals[k] - 2 * job->sums[j]);
        }
        job->sums[j] -= means[j] * totals[k];
    }
    crew_wait(&objective->crew);
}

void drove_centre_intercepts(struct objective *objective, double sign, double *weights)
{
    if (objective->problem.penalty.means == NULL) {
        return;
    }

    const double *of_means = score_means(objective, weights);

    for (size_t k = 0; owns_intercept(objective) && k < objective->problem.outputs; k++) {
        weights[objective->intercept + k] += sign * of_means[k];
    }
}
