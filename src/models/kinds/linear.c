/* Linear models, scores = x W + b, which differ only in their loss. */
#include "data/curvature.h"
#include "models/folded.h"
#include "models/fused.h"
#include "models/network.h"
#include "models/recipe.h"

#include <math.h>
#include <stdio.h>

/* The squared length of row that the optimisers' own rates suit. */
#define USUAL_ROW_CURVATURE 16.0

/* The entries that a default run visits, unless that would be too few or too many epochs. */
#define ENTRY_BUDGET 3e7

#define SAMPLED_TARGETS 512

#define PLAIN_WORKERS 16 /* with no more replicas than this, the usual rate does best */
#define MOST_AVERAGING_GAIN 2

static void shape_with(struct model *model, const struct schema *schema, const struct loss *usual)
{
    const struct model_settings *asked = &model->settings;

    model->settings = (struct model_settings){
        .kind = asked->kind, .loss = asked->loss, .quantile = asked->quantile};
    drove_network_shape(model, schema, usual);
}

static bool shape(struct model *model, const struct schema *schema, drove_error *error)
{
    (void)error;
    shape_with(model, schema, NULL);
    return true;
}

/* The two kinds for classes differ in whether their loss gives probabilities. */
static bool shape_logistic(struct model *model, const struct schema *schema, drove_error *error)
{
    shape_with(model, schema, NULL);
    return gives_probabilities(model) ||
           FAIL(error, DROVE_BAD_OPTION, "--loss %s is for --model svm or mlp, and not logistic",
                model->loss->name);
}

static bool shape_svm(struct model *model, const struct schema *schema, drove_error *error)
{
    shape_with(model, schema, &drove_hinge_loss);
    return !gives_probabilities(model) ||
           FAIL(error, DROVE_BAD_OPTION, "--loss %s is for --model logistic or mlp, and not svm",
                model->loss->name);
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
        .worker_batch = is_sparse ? 1 : smaller(batch, 32),
        .epochs =
            drove_epochs_for(profile, (size_t)(ENTRY_BUDGET / row_cost), is_sparse ? 4 : 10, 100),
        .l2 = 1 / (double)profile->rows,
    };
}

/* How far a score has to travel: the root mean square of values that were not standardised. */
static double score_size(const struct loss *loss, const struct view *view)
{
    const size_t count = smaller(view->count, SAMPLED_TARGETS);
    double squares = 0;

    if (view->data->schema.task != TASK_REGRESS || view->scaling.target_scale != 1 ||
        loss->link != NULL) {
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
    const struct loss *loss = query->model->loss;
    double curvature = 0;

    if (query->optimizer->linear_rate > 0) {
        if (!drove_row_curvature(query->view, NULL, &curvature, error)) {
            return false;
        }
        *rate = query->optimizer->linear_rate * score_size(loss, query->view) /
                sqrt(fmax(curvature / USUAL_ROW_CURVATURE, 1));
        return true;
    }

    if (!drove_step_curvature(query, &curvature, error)) {
        return false;
    }

    /* Over the preconditioner, which includes it, the penalty adds at most 1. */
    const double of_penalty = query->diagonal != NULL ? query->l2 > 0 : query->l2;
    const double of_loss =
        loss->curvature_on != NULL ? loss->curvature_on(query->view) : loss->curvature;

    *rate = 1 / (of_loss * curvature + of_penalty);
    return true;
}

/* A Hessian is at most twice its two diagonal blocks, the intercept's and the features'. Among K
 * classes a row's loss bends in few of the directions, so the mean loss bends about 2 / K as much.
 */
static bool bound_curvature(const struct rate_query *query, struct curvature_bound *bound,
                            drove_error *error)
{
    const double of_loss =
        query->model->loss->curvature * 2 / (double)larger(query->model->outputs, 2);
    double of_rows = 0;

    if (query->profile->frequencies == NULL) {
        const bool found = drove_batch_curvature(query->view, NULL, &of_rows, error);

        *bound = (struct curvature_bound){of_loss * of_rows, of_loss * of_rows};
        return found;
    }

    const bool found = drove_shared_curvature(query->view, query->profile, &of_rows, error);

    *bound = (struct curvature_bound){2 * of_loss, 2 * of_loss * of_rows};
    return found;
}

/* Dense rows teach every worker every weight, so nothing is diluted. AdaptiveRevision's first steps
 * are short, and it can bear more. */
static double averaging_gain(double workers, const struct rate_query *query)
{
    const double most = query->optimizer->revises ? 2 * MOST_AVERAGING_GAIN : MOST_AVERAGING_GAIN;

    return query->profile->frequencies != NULL && query->averages_all
               ? fmin(fmax(workers / PLAIN_WORKERS, 1), most)
               : 1;
}

static void fold(const struct predictor *predictor, struct folded *folded)
{
    const struct data_units units = drove_units(predictor->model.loss, &predictor->scaling);
    const float *bias = predictor->model.parameters; /* it leads the flat vector */

    for (size_t k = 0; k < folded->outputs; k++) {
        folded->intercepts[k] = units.origin + units.of_score * bias[k];
    }
    drove_fold_projection(predictor, NULL, units.of_score, folded);
}

static void name_output(const struct predictor *predictor, size_t output, char *name, size_t size)
{
    const bool is_class = predictor->model.outputs > 1;

    snprintf(name, size, "%s", is_class ? name_at(&predictor->schema.classes, output) : "weight");
}

static const struct folding folding = {"weight", fold, name_output};

#define LINEAR_MODEL                                                      \
    .is_convex = true, .recipe = recipe, .choose_rate = choose_rate,      \
    .bound_curvature = bound_curvature, .averaging_gain = averaging_gain, \
    .forward = drove_network_forward, .backward = drove_network_backward, \
    .row_step = &drove_linear_step, .folding = &folding

const struct model_kind drove_logistic = {
    .name = "logistic",
    .task = TASK_CLASSIFY,
    .shape = shape_logistic,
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
