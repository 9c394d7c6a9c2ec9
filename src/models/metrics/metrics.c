#include "models/metrics/metrics.h"

#include "base/memory.h"
#include "models/metrics/constant.h"
#include "models/score.h"

#include <math.h>

#define METRIC(name, value, baseline) ((struct metric){name, "baseline_" name, value, baseline})

bool drove_metrics_start(struct metrics *metrics, const struct predictor *predictor,
                         drove_error *error)
{
    *metrics = (struct metrics){.predictor = predictor};
    if (is_implicit_feedback(&predictor->schema)) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "an implicit model has no targets to be measured by, only its lists: use eval "
                    "--seen FILE --top N, or drove_model_evaluate_top");
    }
    return drove_confusion_start(&metrics->confusion, predictor->schema.classes.count, error);
}

static bool add_class(struct metrics *metrics, const float *scores, float target, double weight,
                      drove_error *error)
{
    const struct model *model = &metrics->predictor->model;
    const size_t actual = target != UNSEEN_CLASS ? (size_t)target : NO_CLASS;

    drove_confusion_add(&metrics->confusion, actual, drove_best_class(scores, model->outputs),
                        weight);
    if (gives_probabilities(model)) {
        drove_calibration_add(&metrics->calibration, scores, model->outputs, actual, weight);
    }
    return model->outputs > 1 || actual == NO_CLASS ||
           drove_ranking_add(&metrics->ranking, *scores, actual == 1, weight, error);
}

/* Welford's update, which a large mean does not upset. */
static bool add_value(struct metrics *metrics, float score, float target, double weight,
                      drove_error *error)
{
    const double residual = value_of_score(metrics->predictor, score) - target;
    const double deviation = target - metrics->mean;

    metrics->residuals += weight * residual * residual;
    metrics->distance += weight * fabs(residual);
    metrics->mean += deviation * (weight / metrics->weight);
    metrics->squares += weight * deviation * (target - metrics->mean);

    return drove_ranking_add(&metrics->targets, target, true, weight, error) &&
           (!metrics->ranks_errors ||
            drove_ranking_add(&metrics->errors, (float)fabs(residual), true, weight, error));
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
    const struct loss *loss = metrics->predictor->model.loss;
    const float *targets = block->view->data->rows.targets;

    for (size_t i = 0; i < block->positions.count; i++, metrics->rows++) {
        const size_t row = view_row(block->view, block->positions.first + i);
        const float *scores = block->scores + i * metrics->predictor->model.outputs;
        const double weight = view_weight(block->view, row);

        if (weight == 0) {
            continue;
        }
        metrics->weight += weight;
        metrics->loss += block->losses[i];
        if (task == TASK_REGRESS) {
            if (!drove_check_target(loss, targets[row], metrics->rows, error) ||
                !add_value(metrics, *scores, targets[row], weight, error)) {
                return false;
            }
        } else if (task == TASK_NONE) {
            add_projection(metrics, scores, weight);
        } else if (!add_class(metrics, scores, targets[row], weight, error)) {
            return false;
        }
    }
    return true;
}

static struct metric loss_of_classes(const struct metrics *metrics)
{
    const struct model *model = &metrics->predictor->model;
    const struct confusion *confusion = &metrics->confusion;
    double seen = 0;
    double baseline = 0;

    for (size_t k = 0; k < confusion->classes; k++) {
        seen += confusion->tallies[k].actual;
    }
    for (size_t k = 0; k < confusion->classes; k++) {
        baseline += model->loss->of_class(model->outputs, confusion->tallies[k].actual / seen);
    }
    return METRIC("loss", metrics->loss / seen, seen > 0 ? baseline : NAN);
}

static struct metric accuracy_of(const struct metrics *metrics)
{
    double right = 0;
    double commonest = 0;

    for (size_t k = 0; k < metrics->confusion.classes; k++) {
        right += metrics->confusion.tallies[k].right;
        commonest = fmax(commonest, metrics->confusion.tallies[k].actual);
    }
    return METRIC("accuracy", right / metrics->weight, commonest / metrics->weight);
}

static size_t finish_classes(struct metrics *metrics, struct metric *results)
{
    const struct model *model = &metrics->predictor->model;
    const struct class_figures own = drove_confusion_summary(&metrics->confusion);
    const struct class_figures guess =
        drove_confusion_baseline(&metrics->confusion, metrics->weight);
    struct ranking *ranking = &metrics->ranking;
    size_t count = 0;

    results[count++] = loss_of_classes(metrics);
    results[count++] = accuracy_of(metrics);
    if (model->outputs == 1) {
        drove_ranking_sort(ranking);
        results[count++] = METRIC("auc", drove_ranking_area(ranking), 0.5);
        results[count++] = METRIC("average_precision", drove_ranking_average_precision(ranking),
                                  ranking->positives / (ranking->positives + ranking->negatives));
    }

    results[count++] = METRIC("precision", own.precision, guess.precision);
    results[count++] = METRIC("recall", own.recall, guess.recall);
    results[count++] = METRIC("f1", own.f1, guess.f1);
    if (gives_probabilities(model)) {
        results[count++] =
            METRIC("calibration_error", drove_calibration_error(&metrics->calibration), 0);
    }
    return count;
}

/* The squared loss and its best constant's are known in double precision. */
static struct metric loss_of_values(const struct metrics *metrics)
{
    const struct predictor *predictor = metrics->predictor;
    const struct loss *loss = predictor->model.loss;

    if (loss == &drove_squared_loss) {
        return METRIC("loss", metrics->residuals / metrics->weight / 2,
                      metrics->squares / metrics->weight / 2);
    }
    return METRIC("loss",
                  metrics->loss / metrics->weight * drove_units(loss, &predictor->scaling).of_loss,
                  drove_least_constant_loss(predictor, &metrics->targets));
}

static size_t finish_values(struct metrics *metrics, struct metric *results)
{
    const double mean_square = metrics->residuals / metrics->weight;
    const double variance = metrics->squares / metrics->weight;

    drove_ranking_sort(&metrics->targets);
    drove_ranking_sort(&metrics->errors);
    results[0] = loss_of_values(metrics);
    results[1] = METRIC("rmse", sqrt(mean_square), sqrt(variance));
    results[2] = METRIC("r2", variance > 0 ? 1 - mean_square / variance : NAN, 0);
    results[3] = METRIC("mae", metrics->distance / metrics->weight,
                        drove_ranking_median_distance(&metrics->targets));
    return 4;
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
    drove_confusion_free(&metrics->confusion);
    drove_ranking_free(&metrics->ranking);
    drove_ranking_free(&metrics->targets);
    drove_ranking_free(&metrics->errors);
    *metrics = (struct metrics){0};
}
