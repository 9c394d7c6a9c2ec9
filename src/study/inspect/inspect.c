#include "study/inspect/inspect.h"

#include "base/sizes.h"
#include "machine/memory_limit.h"
#include "study/inspect/positions.h"

#include <math.h>

static struct target_summary summarise_targets(const struct view *view, size_t *class_rows)
{
    const bool has_classes = view->data->schema.task == TASK_CLASSIFY;
    struct target_summary summary = {INFINITY, -INFINITY, 0, 0};
    double squares = 0;

    for (size_t position = 0; position < view->count; position++) {
        const double target = view->data->rows.targets[view_row(view, position)];
        const double change = target - summary.mean;

        summary.least = fmin(summary.least, target);
        summary.most = fmax(summary.most, target);
        summary.mean += change / (double)(position + 1);
        squares += change * (target - summary.mean);
        if (has_classes && target != UNSEEN_CLASS) {
            class_rows[(size_t)target]++;
        }
    }
    summary.deviation = sqrt(squares / (double)view->count);
    return summary;
}

/* Adds factor [x 1] to a sum, and returns its squared length. */
static double add_row(const struct row_reader *reader, size_t position, double factor, double *sum)
{
    const struct sparse_row row = row_at(reader, position);
    double squares = 1;

    for (size_t i = 0; i < row.count; i++) {
        sum[row.columns[i]] += factor * row.values[i];
        squares += (double)row.values[i] * row.values[i];
    }
    sum[features_of(reader)] += factor;
    return factor * factor * squares;
}

/* |mean g|^2 from one sum a class. Output k's part is the classes' average less class k's own. */
static double squared_mean_gradient(const double *sums, size_t classes, size_t size, size_t rows)
{
    double squares = 0;

    for (size_t j = 0; j < size; j++) {
        double average = 0;

        for (size_t k = 0; classes > 1 && k < classes; k++) {
            average += sums[k * size + j] / (double)classes;
        }
        for (size_t k = 0; k < classes; k++) {
            squares += pow((average - sums[k * size + j]) / (double)rows, 2);
        }
    }
    return squares;
}

/* At zero weights a row's gradient is [x 1] times -y for values, 1/2 - y for two classes, and
 * 1/K - [y = k] for each of K classes. */
static bool measure_noise(const struct row_reader *reader, struct inspection *inspection,
                          drove_error *error)
{
    const struct view *view = reader->view;
    const struct schema *schema = &view->data->schema;
    const bool has_classes = schema->task == TASK_CLASSIFY;
    const size_t outputs = has_classes && schema->classes.count > 2 ? schema->classes.count : 1;
    const size_t size = features_of(reader) + 1;
    double squares = 0;

    if (!drove_memory_require((double)outputs * (double)size * sizeof(double), "the mean gradient",
                              error)) {
        return false;
    }

    double *sums = drove_allocate(outputs * size, sizeof *sums, error);

    if (sums == NULL) {
        return false;
    }
    for (size_t position = 0; position < view->count; position++) {
        const double target = view_target(view, view_row(view, position));
        const double weight = weight_at(reader, position);

        if (outputs == 1) {
            squares +=
                add_row(reader, position, weight * (has_classes ? 0.5 - target : -target), sums);
        } else if (target != UNSEEN_CLASS) {
            squares += (1 - 1 / (double)outputs) *
                       add_row(reader, position, weight, sums + (size_t)target * size);
        }
    }

    const double signal = squared_mean_gradient(sums, outputs, size, view->count);

    inspection->gradient_variance = fmax(squares / (double)view->count - signal, 0);
    inspection->noise_scale = inspection->gradient_variance / signal;
    free(sums);
    return true;
}

static double bytes_of_rows(const struct rows *rows, size_t entries)
{
    const size_t entry_bytes[] = {
        [LAYOUT_SPARSE] = sizeof *rows->columns + sizeof *rows->values,
        [LAYOUT_DENSE] = sizeof *rows->values,
        [LAYOUT_BYTES] = sizeof *rows->bytes,
        [LAYOUT_PAIRS] = sizeof *rows->columns,
    };
    const size_t row_bytes = (rows->starts != NULL ? sizeof *rows->starts : 0) +
                             (rows->targets != NULL ? sizeof *rows->targets : 0) +
                             (rows->weights != NULL ? sizeof *rows->weights : 0);

    return (double)(entries * entry_bytes[rows->layout] + rows->count * row_bytes);
}

bool drove_inspect(const struct problem *problem, struct inspection *inspection, drove_error *error)
{
    const struct view *view = &problem->training;
    const struct schema *schema = &view->data->schema;
    const bool has_targets = view->data->rows.targets != NULL && schema->task != TASK_NONE;
    const size_t copies = 2 + problem->settings.steps.optimizer->state_per_weight;
    struct view unscaled = *view;
    struct row_reader raw;
    struct row_reader scaled;
    struct pool pool = {.error = error};

    unscaled.scaling = NO_SCALING;
    *inspection = (struct inspection){
        .gradient_variance = NAN,
        .noise_scale = NAN,
        .class_rows = drove_allocate(schema->classes.count, sizeof(size_t), error),
        .targets = {NAN, NAN, NAN, NAN},
        .data_bytes = bytes_of_rows(&view->data->rows, problem->profile.entries),
        .training_bytes = (double)(copies * problem->model.size * sizeof(float)),
    };

    const bool inspected =
        inspection->class_rows != NULL && drove_row_reader_open(&raw, &unscaled, &pool) &&
        drove_row_reader_open(&scaled, view, &pool) &&
        drove_sparsity(&raw, &problem->profile, &inspection->sparsity, error) &&
        drove_view_intact(view, error) &&
        drove_hessian_extremes(&scaled, &problem->profile, &inspection->curvature, error) &&
        (!has_targets || measure_noise(&scaled, inspection, error));

    if (inspected && has_targets) {
        inspection->targets = summarise_targets(view, inspection->class_rows);
    }
    drove_pool_free(&pool);
    return inspected;
}

void drove_inspection_free(struct inspection *inspection)
{
    free(inspection->class_rows);
    inspection->class_rows = NULL;
}
