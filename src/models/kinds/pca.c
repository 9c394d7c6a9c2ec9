/* Principal components by Oja's rule. For a centred row x and components W,
 *     scores s = x W        loss = (|x|^2 - |s|^2) / 2        gradient = -x' s
 * and W is made orthonormal again after each step, which keeps the loss equal to half the squared
 * distance of x from its projection. That is for experiments in SGD; a default run is left to
 * train/solve/subspace. */
#include "data/row_reader.h"
#include "models/eigen.h"
#include "models/folded.h"
#include "models/kinds/pca_sparse.h"
#include "models/pass.h"
#include "models/recipe.h"
#include "models/score.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_RANK 2
#define MAX_RANK 1024
#define ROWS_AT_ONCE 1024

static bool shape(struct model *model, const struct schema *schema, drove_error *error)
{
    const size_t most = smaller(schema->features, MAX_RANK);
    const size_t rank =
        model->settings.rank != 0 ? model->settings.rank : clamp(most, 1, DEFAULT_RANK);

    if (rank > most) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "the rank can be at most %zu with %zu features, not %zu", most,
                    schema->features, rank);
    }

    model->settings = (struct model_settings){.kind = model->settings.kind, .rank = rank};
    model->layers = 1;
    model->widths[0] = schema->features;
    model->widths[1] = model->outputs = rank;
    drove_model_add_tensor(
        model, (struct tensor){"mean", TENSOR_FIXED, .rows = 1, .width = schema->features});
    drove_model_add_tensor(model, (struct tensor){"components", TENSOR_WEIGHTS,
                                                  .rows = schema->features, .width = rank});
    return true;
}

/* Modified Gram-Schmidt: each column in turn is taken out of all later ones, and normalised. */
static void project(const struct model *model, const struct kernels *kernels, float *parameters)
{
    const struct tensor *components = feature_tensor(model);
    const size_t rank = components->width;
    float overlaps[MAX_RANK];

    for (size_t k = 0; k < rank; k++) {
        float *column = parameters + components->offset + k;

        kernels->multiply(&(struct product){
            .rows = 1,
            .columns = rank - k,
            .depth = components->rows,
            .left = column,
            .left_depth_stride = rank,
            .right = column,
            .right_stride = rank,
            .result = overlaps,
        });

        const float inverse_length = 1 / sqrtf(overlaps[0]);

        for (size_t later = 1; later < rank - k; later++) {
            overlaps[later] *= -inverse_length;
        }
        for (size_t j = 0; j < components->rows; j++) {
            column[j * rank] *= inverse_length;
        }

        kernels->multiply(&(struct product){
            .rows = components->rows,
            .columns = rank - k - 1,
            .depth = 1,
            .left = column,
            .left_row_stride = rank,
            .right = overlaps + 1,
            .start = column + 1,
            .start_stride = rank,
            .result = column + 1,
            .result_stride = rank,
        });
    }
}

/* sums[features + 1] receives the weighted sum of the rows, and then of the weights. */
static void sum_rows(const struct row_reader *reader, double *sums)
{
    const struct view *view = reader->view;

    for (size_t position = 0; position < view->count; position++) {
        const struct sparse_row x = drove_read_row(reader, view_row(view, position));
        const double weight = view_weight(view, view_row(view, position));

        for (size_t i = 0; i < x.count; i++) {
            sums[x.columns[i]] += weight * x.values[i];
        }
        sums[view->data->schema.features] += weight;
    }
}

static bool start(struct model *model, const struct start_query *query, drove_error *error)
{
    const size_t features = model->widths[0];
    struct pool pool = {.error = error};
    double *sums = drove_pool_take_zeroed(&pool, features + 1, sizeof *sums);
    struct row_reader reader;
    const bool ready =
        ranks_agree(query->ranks,
                    drove_row_reader_open(&reader, query->view, &pool) &&
                        drove_model_randomize(model, feature_tensor(model), 1, query, error),
                    error);

    if (ready) {
        sum_rows(&reader, sums);
        sum_over_ranks(query->ranks, sums, features + 1, SUM_DOUBLES);
        for (size_t j = 0; j < features; j++) {
            model->parameters[j] = (float)(sums[j] / sums[features]);
        }
        project(model, drove_kernels_choose("scalar", error), model->parameters);
    }
    drove_pool_free(&pool);
    return ready;
}

static struct recipe recipe(const struct model *model, const struct profile *profile)
{
    const size_t batch = larger(drove_batch_for(profile, 64, 256), 8);

    (void)model;
    return (struct recipe){
        .optimizer = "sgd",
        .batch = batch,
        .worker_batch = batch,
        .epochs = drove_epochs_for(profile, 500000, 10, 100),
    };
}

/* A step is a step of the power method, so no rate is unstable, but a high one is noisy. The unit
 * is one over the total variance, which is estimated on a sample. */
static bool choose_rate(const struct rate_query *query, double *rate, drove_error *error)
{
    const struct view *view = query->view;
    const struct kernels *kernels = drove_kernels_choose("scalar", error);
    const size_t features = query->model->widths[0];
    const size_t sampled = smaller(view->count, ROWS_AT_ONCE);
    float *x = drove_allocate(features, sizeof *x, error);
    double variance = 0;

    if (x == NULL) {
        return false;
    }
    for (size_t i = 0; i < sampled; i++) {
        drove_view_dense(view, kernels, view_sample(view, i, sampled), x);
        for (size_t j = 0; j < features; j++) {
            variance += pow(x[j] - query->model->parameters[j], 2) / (double)sampled;
        }
    }
    free(x);

    /* An adaptive step is in the units of a component's entries, which shrink with their number. */
    *rate = query->optimizer->linear_rate > 0
                ? query->optimizer->linear_rate / sqrt(fmax((double)features / 16, 1))
                : fmin((double)query->batch / 4, 32) / fmax(variance, 1e-30);
    return true;
}

static void forward(const struct pass *pass)
{
    const struct kernels *kernels = pass->kernels;
    const size_t features = pass->model->widths[0];
    const size_t rank = pass->model->outputs;
    float *inputs = pass_inputs(pass, 0);

    drove_pass_fetch_dense(pass);
    for (size_t i = 0; i < pass->count; i++) {
        kernels->add_scaled(features, -1, pass->model->parameters, inputs + i * features);
    }
    drove_pass_multiply(pass, feature_tensor(pass->model), NULL, (struct range){0, rank},
                        pass->scores);

    for (size_t i = 0; pass->losses != NULL && i < pass->count; i++) {
        const float *x = inputs + i * features;
        const float *scores = pass->scores + i * rank;
        const float unexplained = kernels->dot(features, x, x) - kernels->dot(rank, scores, scores);

        pass->losses[i] = view_weight(pass->view, pass->rows[i]) * unexplained / 2;
    }
}

/* x <- x - s W', which leaves of the gradient only what turns the components' span. */
static void keep_residuals(const struct pass *pass)
{
    const struct tensor *components = feature_tensor(pass->model);

    for (size_t i = 0; i < pass->count; i++) {
        const float *scores = pass->scores + i * components->width;
        float *x = pass_inputs(pass, 0) + i * components->rows;

        for (size_t j = 0; j < components->rows; j++) {
            const float *row = pass->weights + components->offset + j * components->width;

            x[j] -= pass->kernels->dot(components->width, row, scores);
        }
    }
}

static void backward(const struct pass *pass)
{
    const size_t rank = pass->model->outputs;
    float *deltas = pass_deltas(pass, 0);

    for (size_t i = 0; i < pass->count; i++) {
        const float weight = view_weight(pass->view, pass->rows[i]);

        for (size_t k = i * rank; k < (i + 1) * rank; k++) {
            deltas[k] = -weight * pass->scores[k];
        }
    }
    if (pass->wants_tangent) {
        keep_residuals(pass);
    }
}

static bool sum_covariance(const struct model *model, const struct view *view,
                           const struct kernels *kernels, double *covariance, struct pool *pool)
{
    const size_t rank = model->outputs;
    float *scores = drove_pool_take(pool, ROWS_AT_ONCE, rank * sizeof *scores);

    for (size_t first = 0; !pool->failed && first < view->count; first += ROWS_AT_ONCE) {
        const struct range positions = {first, smaller(ROWS_AT_ONCE, view->count - first)};

        if (!drove_score(model, view, kernels, positions, scores, NULL, pool->error)) {
            return false;
        }
        for (size_t i = 0; i < positions.count; i++) {
            const double weight = view_weight(view, view_row(view, first + i));
            const float *own = scores + i * rank;

            for (size_t a = 0; a < rank; a++) {
                for (size_t b = 0; b < rank; b++) {
                    covariance[a * rank + b] += weight * own[a] * own[b];
                }
            }
        }
    }
    return !pool->failed;
}

static void turn_components(struct model *model, const double *axes)
{
    const struct tensor *components = feature_tensor(model);
    const size_t rank = components->width;
    double turned[MAX_RANK];

    for (size_t j = 0; j < components->rows; j++) {
        float *row = model->parameters + components->offset + j * rank;

        for (size_t k = 0; k < rank; k++) {
            turned[k] = 0;
            for (size_t old = 0; old < rank; old++) {
                turned[k] += axes[k * rank + old] * row[old];
            }
        }
        for (size_t k = 0; k < rank; k++) {
            row[k] = (float)turned[k];
        }
    }
}

/* Descent finds the subspace long before it tells apart components of like variance. Turning them
 * within it, until their scores are uncorrelated, does that exactly and puts them in order. */
static bool finish(struct model *model, const struct view *view, const struct kernels *kernels,
                   const struct ranks *ranks, drove_error *error)
{
    const size_t rank = model->outputs;
    struct pool pool = {.error = error};
    double *covariance = drove_pool_take_zeroed(&pool, rank * rank, sizeof *covariance);
    double *axes = drove_pool_take(&pool, rank * rank, sizeof *axes);
    const bool summed =
        ranks_agree(ranks, sum_covariance(model, view, kernels, covariance, &pool), error);

    if (summed) {
        sum_over_ranks(ranks, covariance, rank * rank, SUM_DOUBLES);
        drove_diagonalize(covariance, axes, rank);
        turn_components(model, axes);
    }
    drove_pool_free(&pool);
    return summed;
}

/* The mean leads the flat vector. */
static void fold(const struct predictor *predictor, struct folded *folded)
{
    drove_fold_projection(predictor, predictor->model.parameters, 1, folded);
}

static void name_output(const struct predictor *predictor, size_t output, char *name, size_t size)
{
    (void)predictor;
    snprintf(name, size, "component%zu", output + 1);
}

static const struct folding folding = {"weight", fold, name_output};

const struct model_kind drove_pca = {
    .name = "pca",
    .task = TASK_NONE,
    .is_principal_subspace = true,
    .shape = shape,
    .recipe = recipe,
    .choose_rate = choose_rate,
    .start = start,
    .forward = forward,
    .backward = backward,
    .score_sparse = drove_pca_score_sparse,
    .project = project,
    .finish = finish,
    .folding = &folding,
};
