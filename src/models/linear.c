/* Linear models, scores = x W + b, which differ only in their loss. */
#include "data/curvature.h"
#include "models/network.h"
#include "models/recipe.h"

#include <math.h>

/* The squared length of row that the optimisers' own rates suit. */
#define USUAL_ROW_CURVATURE 16.0

/* The entries that a default run visits, unless that would be too few or too many epochs. */
#define ENTRY_BUDGET 3e7

#define SAMPLED_TARGETS 512

static void shape_with(struct model *model, const struct schema *schema, const struct loss *loss)
{
    model->settings = (struct model_settings){.kind = model->settings.kind};
    drove_network_shape(model, schema, loss);
}

static bool shape(struct model *model, const struct schema *schema, drove_error *error)
{
    (void)error;
    shape_with(model, schema, NULL);
    return true;
}

static bool shape_svm(struct model *model, const struct schema *schema, drove_error *error)
{
    (void)error;
    shape_with(model, schema, &drove_hinge_loss);
    return true;
}

/* Rows that seldom share a feature lose little by being in one batch, so wide data gets fewer,
 * larger steps: up to a batch that has an entry for every other feature. */
static size_t sparse_batch(const struct model *model, const struct profile *profile)
{
    const double covering = (double)model->widths[0] / 2 / fmax(entries_per_row(profile), 1);

    return larger(drove_batch_for(profile, 128, 1024),
                  drove_batch_for(profile, 32, smaller((size_t)covering, 1024)));
}

static struct recipe recipe(const struct model *model, const struct profile *profile)
{
    const bool is_sparse = profile->frequencies != NULL;
    const size_t batch =
        is_sparse ? sparse_batch(model, profile) : drove_batch_for(profile, 128, 256);
    const double row_cost = entries_per_row(profile) + 20;

    return (struct recipe){
        .optimizer = "adagrad",
        .batch = batch,
        .own_batch = is_sparse ? 1 : smaller(batch, 32),
        .epochs =
            drove_epochs_for(profile, (size_t)(ENTRY_BUDGET / row_cost), is_sparse ? 4 : 10, 100),
        .l2 = 1 / (double)profile->rows,
    };
}

/* How far a score has to travel: the root mean square of values that were not standardised. */
static double score_size(const struct view *view)
{
    const size_t count = smaller(view->count, SAMPLED_TARGETS);
    double squares = 0;

    if (view->data->schema.task != TASK_REGRESS || view->scaling.target_scale != 1) {
        return 1;
    }
    for (size_t i = 0; i < count; i++) {
        squares += pow(view_target(view, view_sample(view, i, count)), 2);
    }
    return squares > 0 ? sqrt(squares / (double)count) : 1;
}

/* Plain descent is stable below 2 / curvature, and takes half of that. An adaptive optimiser moves
 * each weight by about its rate, and so a score by that times the row's length. */
static bool choose_rate(const struct rate_query *query, double *rate, drove_error *error)
{
    double curvature = 0;

    if (query->optimizer->linear_rate > 0) {
        if (!drove_row_curvature(query->view, NULL, &curvature, error)) {
            return false;
        }
        *rate = query->optimizer->linear_rate * score_size(query->view) /
                sqrt(fmax(curvature / USUAL_ROW_CURVATURE, 1));
        return true;
    }

    if (!drove_step_curvature(query, &curvature, error)) {
        return false;
    }

    /* Over the preconditioner, which includes it, the penalty adds at most 1. */
    const double of_penalty = query->diagonal != NULL ? query->l2 > 0 : query->l2;

    *rate = 1 / (query->model->loss->curvature * curvature + of_penalty);
    return true;
}

#define LINEAR_MODEL                                                 \
    .is_linear = true, .recipe = recipe, .choose_rate = choose_rate, \
    .forward = drove_network_forward, .backward = drove_network_backward

const struct model_kind drove_logistic = {
    .name = "logistic",
    .task = TASK_CLASSIFY,
    .gives_probabilities = true,
    .shape = shape,
    LINEAR_MODEL,
};

const struct model_kind drove_svm = {
    .name = "svm",
    .task = TASK_CLASSIFY,
    .shape = shape_svm,
    LINEAR_MODEL,
};

const struct model_kind drove_least_squares = {
    .name = "linear",
    .task = TASK_REGRESS,
    .shape = shape,
    LINEAR_MODEL,
};
