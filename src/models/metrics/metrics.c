#include "models/metrics/metrics.h"

#include "base/memory.h"
#include "models/score.h"

#include <math.h>

#define METRIC(name, value, baseline) ((struct metric){name, "baseline_" name, value, baseline})

bool drove_metrics_start(struct metrics *metrics, const struct predictor *predictor,
                         drove_error *error)
{
    *metrics = (struct metrics){.predictor = predictor};
    metrics->class_weights =
        drove_allocate(predictor->schema.classes.count, sizeof *metrics->class_weights, error);
    return metrics->class_weights != NULL;
}

static bool add_class(struct metrics *metrics, const float *scores, float target, double weight,
                      drove_error *error)
{
    const size_t outputs = metrics->predictor->model.outputs;

    if (target == UNSEEN_CLASS) {
        return true;
    }
    metrics->class_weights[(size_t)target] += weight;
    if (drove_best_class(scores, outputs) == (size_t)target) {
        metrics->correct += weight;
    }
    return outputs > 1 || drove_ranking_add(&metrics->ranking, *scores, target == 1, weight, error);
}

/* Welford's update, which a large mean does not upset. */
static void add_value(struct metrics *metrics, float score, float target, double weight)
{
    const double residual = value_of_score(&metrics->predictor->scaling, score) - target;
    const double deviation = target - metrics->mean;

    metrics->loss += weight * residual * residual / 2;
    metrics->mean += deviation * (weight / metrics->weight);
    metrics->squares += weight * deviation * (target - metrics->mean);
}

static void add_projection(struct metrics *metrics, const float *scores, double weight)
{
    for (size_t k = 0; k < metrics->predictor->model.outputs; k++) {
        metrics->squares += weight * scores[k] * scores[k];
    }
}

bool drove_metrics_add(struct metrics *metrics, const struct scored *block, drove_error *error)
{
    const enum task task = metrics->predictor->schema.task;
    const float *targets = block->view->data->rows.targets;

    metrics->rows += block->positions.count;
    for (size_t i = 0; i < block->positions.count; i++) {
        const size_t row = view_row(block->view, block->positions.first + i);
        const float *scores = block->scores + i * metrics->predictor->model.outputs;
        const double weight = view_weight(block->view, row);

        if (weight == 0) {
            continue;
        }
        metrics->weight += weight;
        if (task == TASK_REGRESS) {
            add_value(metrics, *scores, targets[row], weight);
            continue;
        }

        metrics->loss += block->losses[i];
        if (task == TASK_NONE) {
            add_projection(metrics, scores, weight);
        } else if (!add_class(metrics, scores, targets[row], weight, error)) {
            return false;
        }
    }
    return true;
}

/* For a class that has this share of the rows, what the best constant score adds to the loss:
 * a term of the entropy, or the hinge loss of that class against the rest. */
static double constant_loss(const struct model *model, double share)
{
    if (model->settings.kind->gives_probabilities) {
        return share > 0 ? -share * log(share) : 0;
    }
    return fmin(share, 1 - share) * (model->outputs == 1 ? 1 : 2);
}

static size_t finish_classes(struct metrics *metrics, struct metric *results)
{
    const struct predictor *predictor = metrics->predictor;
    double seen = 0;
    double commonest = 0;
    double baseline_loss = 0;

    for (size_t k = 0; k < predictor->schema.classes.count; k++) {
        seen += metrics->class_weights[k];
        commonest = fmax(commonest, metrics->class_weights[k]);
    }
    for (size_t k = 0; k < predictor->schema.classes.count; k++) {
        baseline_loss += constant_loss(&predictor->model, metrics->class_weights[k] / seen);
    }

    results[0] = METRIC("loss", metrics->loss / seen, seen > 0 ? baseline_loss : NAN);
    results[1] =
        METRIC("accuracy", metrics->correct / metrics->weight, commonest / metrics->weight);
    if (predictor->model.outputs > 1) {
        return 2;
    }
    results[2] = METRIC("auc", drove_ranking_finish(&metrics->ranking), 0.5);
    return 3;
}

static size_t finish_values(const struct metrics *metrics, struct metric *results)
{
    const double mean_square = 2 * metrics->loss / metrics->weight;
    const double variance = metrics->squares / metrics->weight;

    results[0] = METRIC("loss", mean_square / 2, variance / 2);
    results[1] = METRIC("rmse", sqrt(mean_square), sqrt(variance));
    results[2] = METRIC("r2", variance > 0 ? 1 - mean_square / variance : NAN, 0);
    return 3;
}

/* The components are orthonormal, so a centred row's square is its projection's plus the rest's. */
static size_t finish_projections(const struct metrics *metrics, struct metric *results)
{
    const double total = metrics->squares + 2 * metrics->loss;

    results[0] = METRIC("loss", metrics->loss / metrics->weight, total / 2 / metrics->weight);
    results[1] = METRIC("explained_variance", metrics->squares / total, 0);
    return 2;
}

size_t drove_metrics_finish(struct metrics *metrics, struct metric results[MAX_METRICS])
{
    switch (metrics->predictor->schema.task) {
    case TASK_CLASSIFY:
        return finish_classes(metrics, results);
    case TASK_REGRESS:
        return finish_values(metrics, results);
    default:
        return finish_projections(metrics, results);
    }
}

void drove_metrics_free(struct metrics *metrics)
{
    free(metrics->class_weights);
    drove_ranking_free(&metrics->ranking);
    *metrics = (struct metrics){0};
}
