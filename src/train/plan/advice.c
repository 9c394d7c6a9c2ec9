#include "train/plan/advice.h"

#include "models/pass.h"

#include <math.h>

#define SAMPLE_ROWS 256

/* A column of whole numbers that reach this is more likely ids than counts. */
#define LEAST_LARGEST_ID 50

#define COMPARED_FEATURES 256 /* the most frequent */
#define UNEVEN_SIZES 100.0

/* A network is told of bfloat16 if its products would gain this much, and take most of its time:
 * with so many weights and rows in a step, and so many of their products in the run. */
#define WORTHWHILE_GAIN 1.3
#define LEAST_PRODUCT_WEIGHTS 16384
#define LEAST_PRODUCT_ROWS 32
#define LEAST_MULTIPLY_ADDS 1e10

static bool holds_ids(const struct view *view, size_t feature)
{
    const size_t count = smaller(view->count, SAMPLE_ROWS);
    float largest = 0;

    for (size_t i = 0; i < count; i++) {
        const float value =
            view->data->rows.values[2 * (size_t)view_sample(view, i, count) + feature];

        if (value < 0 || value != floorf(value)) {
            return false;
        }
        largest = fmaxf(largest, value);
    }
    return largest >= LEAST_LARGEST_ID;
}

static bool looks_like_ratings(const struct view *view)
{
    const struct schema *schema = &view->data->schema;

    return schema->source == SOURCE_TABLE && !schema->has_header && schema->features == 2 &&
           view->data->rows.layout == LAYOUT_DENSE && holds_ids(view, 0) && holds_ids(view, 1);
}

/* The ratio of the largest mean size to the smallest, among features that most rows hold. */
static double spread_of_sizes(const struct view *view)
{
    const size_t count = smaller(view->count, SAMPLE_ROWS);
    double sums[COMPARED_FEATURES] = {0};
    size_t holders[COMPARED_FEATURES] = {0};
    double smallest = INFINITY;
    double largest = 0;

    for (size_t i = 0; i < count; i++) {
        const struct sparse_row row = stored_row(&view->data->rows, view_sample(view, i, count));

        for (size_t entry = 0; entry < row.count; entry++) {
            if (row.columns[entry] < COMPARED_FEATURES && row.values[entry] != 0) {
                sums[row.columns[entry]] += fabsf(row.values[entry]);
                holders[row.columns[entry]]++;
            }
        }
    }

    for (size_t j = 0; j < COMPARED_FEATURES; j++) {
        if (2 * holders[j] > count) {
            smallest = fmin(smallest, sums[j] / (double)holders[j]);
            largest = fmax(largest, sums[j] / (double)holders[j]);
        }
    }
    return largest / smallest;
}

static bool has_weightless_rows(const struct view *view)
{
    const float *weights = view->data->rows.weights;

    for (size_t i = 0; weights != NULL && i < view->count; i++) {
        if (weights[view_row(view, i)] == 0) {
            return true;
        }
    }
    return false;
}

static size_t count_product_weights(const struct problem *problem)
{
    const struct model *model = &problem->model;
    size_t count = 0;

    for (const struct tensor *tensor = model->tensors;
         tensor < model->tensors + model->tensor_count; tensor++) {
        count += takes_precision(tensor, &problem->training) ? tensor->rows * tensor->width : 0;
    }
    return count;
}

static bool is_bound_by_products(const struct problem *problem)
{
    const struct train_settings *settings = &problem->settings;
    const size_t weights = count_product_weights(problem);
    const double rows = (double)problem->profile.rows * (double)settings->stop.epochs;

    return weights >= LEAST_PRODUCT_WEIGHTS && settings->steps.batch >= LEAST_PRODUCT_ROWS &&
           rows * (double)weights >= LEAST_MULTIPLY_ADDS;
}

/* Other runs are spared the trial that measures the gain. */
static bool may_need_advice_on_precision(const struct problem *problem)
{
    return problem->takes_steps && problem->model.settings.hidden.count > 0 &&
           (lowers_precision(&problem->settings) || is_bound_by_products(problem));
}

void drove_advise_on_precision(const struct problem *problem, double gain,
                               const struct warnings *warnings)
{
    const struct train_settings *settings = &problem->settings;

    if (lowers_precision(settings) && count_product_weights(problem) == 0) {
        drove_warn(warnings, "--precision has no effect here: sparse rows, and layers of one "
                             "unit, are multiplied in float32");
    } else if (lowers_precision(settings) && gain < 1) {
        drove_warn(warnings,
                   "bfloat16 is slower on this CPU with %s kernels; --precision float32 "
                   "is faster, and more exact",
                   settings->parallel.kernels->name);
    } else if (settings->steps.precision == NULL && gain >= WORTHWHILE_GAIN &&
               is_bound_by_products(problem)) {
        drove_warn(warnings,
                   "this CPU multiplies %.1f times as fast in bfloat16; give --precision "
                   "bfloat16 to use it, or float32 to hide this",
                   gain);
    }
}

void drove_advise(const struct problem *problem, const struct job *job)
{
    const struct train_settings *settings = &problem->settings;
    const double spread = problem->takes_steps && has_one_factor(problem, job)
                              ? spread_of_sizes(&problem->training)
                              : 1;

    if (job->settings.model.kind == NULL && job->start == NULL &&
        looks_like_ratings(&problem->training)) {
        drove_warn(&job->warnings, "the first two columns are fitted as numbers; if the rows are "
                                   "user, item and rating, give --model mf");
    }
    if (spread > UNEVEN_SIZES) {
        drove_warn(&job->warnings,
                   "some features are %.0f times the size of others, which slows descent; --scale "
                   "standard may give a better model",
                   spread);
    }
    if (problem->model.couples_rows && has_weightless_rows(&problem->training)) {
        drove_warn(&job->warnings,
                   "rows of weight 0 still count in the statistics of --batch-norm; "
                   "take them out of the data if they are unlike the others");
    }
    if (may_need_advice_on_precision(problem)) {
        drove_advise_on_precision(problem, drove_bfloat16_gain(settings->parallel.kernels),
                                  &job->warnings);
    }
    if (settings->steps.warmup > (double)settings->stop.epochs) {
        drove_warn(&job->warnings,
                   "--warmup is in epochs, and the run ends after %zu, before the rate has risen",
                   settings->stop.epochs);
    }
}
