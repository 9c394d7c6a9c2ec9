/* Biased matrix factorisation. Each user and each item has a row [factors..., bias], and
 *     score = p.q + p_bias + q_bias
 * on standardised ratings, so an id that was never seen falls back to the mean and the other's
 * bias. With `--scale none` nothing is taken off the ratings, and "mean" holds their mean. */
#include "models/folded.h"
#include "models/fused.h"
#include "models/losses/loss.h"
#include "models/recipe.h"
#include "optim/update.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_RANK 16
#define RATE_PER_RATING 0.05

/* A rating is fetched well ahead, and then, once it is there, the rows that it names. */
#define RATINGS_AHEAD 16
#define PREFETCH_DISTANCE 6

/* Ratings of one item in one batch add up their steps; this many are safe. */
#define SAFE_REPEATS 8.0

static bool shape(struct model *model, const struct schema *schema, drove_error *error)
{
    const size_t rank = model->settings.rank != 0 ? model->settings.rank : DEFAULT_RANK;

    if (rank >= MAX_LAYER_WIDTH) {
        return FAIL(error, DROVE_BAD_OPTION, "the rank must be below %zu", MAX_LAYER_WIDTH);
    }

    model->settings = (struct model_settings){.kind = model->settings.kind, .rank = rank};
    model->loss = &drove_squared_loss;
    model->layers = 1;
    model->widths[0] = schema->features;
    model->widths[1] = rank + 1;
    model->outputs = 1;
    model->terms_per_row = 2; /* the user's and the item's */
    drove_model_add_tensor(model, (struct tensor){"mean", TENSOR_FIXED, .rows = 1, .width = 1});
    drove_model_add_tensor(model, (struct tensor){"factors", TENSOR_WEIGHTS, STORAGE_EMBEDDING,
                                                  .rows = schema->features, .width = rank + 1});
    return true;
}

static float mean_target(const struct view *view, const struct ranks *ranks)
{
    double sum_and_count[2] = {0, (double)view->count};

    for (size_t position = 0; position < view->count; position++) {
        sum_and_count[0] += view_target(view, view_row(view, position));
    }
    sum_over_ranks(ranks, sum_and_count, 2, SUM_DOUBLES);
    return (float)(sum_and_count[0] / sum_and_count[1]);
}

static bool start(struct model *model, const struct view *view, uint64_t seed,
                  const struct ranks *ranks, drove_error *error)
{
    const struct tensor *factors = feature_tensor(model);
    const size_t rank = model->settings.rank;

    (void)error;
    model->parameters[0] = mean_target(view, ranks);
    drove_model_randomize(model, factors, seed, 0.3 / sqrt((double)rank));
    for (size_t row = 0; row < factors->rows; row++) {
        model->parameters[factors->offset + row * factors->width + rank] = 0;
    }
    return true;
}

static struct recipe recipe(const struct model *model, const struct profile *profile)
{
    const size_t safe_batch = (size_t)(SAFE_REPEATS / profile->top_share);

    (void)model;
    return (struct recipe){
        .optimizer = "sgd",
        .batch = drove_batch_for(profile, 64, smaller(safe_batch, 4096)),
        .worker_batch = 1,
        .chunk_rows = 2048,
        .epochs = 20,
        .l2 = 0.07,
    };
}

/* The gradient is a mean over the batch, in which most users occur once: for each rating to take
 * its usual step, the rate grows with the batch. */
static bool choose_rate(const struct rate_query *query, double *rate, drove_error *error)
{
    const double batch = fmin((double)query->batch, SAFE_REPEATS / query->profile->top_share);
    const double adaptive_rate = query->optimizer->linear_rate / 3;

    /* A strong penalty bends the objective more than the ratings do. */
    const double most_stable = query->l2 > 0 ? 1 / (SAFE_REPEATS * query->l2) : INFINITY;

    (void)error;
    *rate = adaptive_rate > 0 ? adaptive_rate : fmin(RATE_PER_RATING, most_stable) * batch;
    return true;
}

static void prefetch_pair(const struct pass *pass, size_t row)
{
    const uint32_t *pair = drove_view_pair(pass->view, row);

    for (size_t side = 0; side < 2 && pair[side] != UNSEEN_ENTITY; side++) {
        const float *own = embedding_row(&pass->embedding, pair[side]);

        for (size_t k = 0; k < pass->embedding.width; k += FLOATS_PER_LINE) {
            __builtin_prefetch(own + k);
        }
        __builtin_prefetch(own + pass->embedding.width - 1);
    }
}

/* The user's deltas are the item's row times the error, and the other way round, so each row is
 * copied to the other's place. */
static float score_pair(const struct pass *pass, const uint32_t *pair, float *deltas)
{
    const size_t width = pass->embedding.width;
    const size_t rank = width - 1;
    float score = pass->model->parameters[0];

    for (size_t side = 0; side < 2; side++) {
        float *copy = deltas + (1 - side) * width;

        if (pair[side] != UNSEEN_ENTITY) {
            pass->kernels->copy(width, embedding_row(&pass->embedding, pair[side]), copy);
        } else {
            memset(copy, 0, width * sizeof *copy);
        }
        score += copy[rank];
    }
    return score + pass->kernels->dot(rank, deltas, deltas + width);
}

static void forward(const struct pass *pass)
{
    static const float one = 1;
    const size_t known = pass->count + pass->upcoming;
    struct sparse_row *entries = pass->activations->entries + 2 * pass->first;
    float *deltas = pass_deltas(pass, 0);

    for (size_t i = 0; i < smaller(known, RATINGS_AHEAD) && pass->count > 1; i++) {
        drove_view_prefetch(pass->view, pass->rows[i]);
    }

    for (size_t i = 0; i < pass->count; i++) {
        const uint32_t *pair = drove_view_pair(pass->view, pass->rows[i]);

        if (i + RATINGS_AHEAD < known) {
            drove_view_prefetch(pass->view, pass->rows[i + RATINGS_AHEAD]);
        }
        if (i + PREFETCH_DISTANCE < known) {
            prefetch_pair(pass, pass->rows[i + PREFETCH_DISTANCE]);
        }
        for (size_t side = 0; side < 2; side++) {
            entries[2 * i + side] =
                (struct sparse_row){pair[side] != UNSEEN_ENTITY, pair + side, &one};
        }

        pass->scores[i] = score_pair(pass, pair, deltas + 2 * i * pass->embedding.width);
        if (pass->losses != NULL) {
            const float miss = pass->scores[i] - view_target(pass->view, pass->rows[i]);

            pass->losses[i] = view_weight(pass->view, pass->rows[i]) * miss * miss / 2;
        }
    }
}

static void backward(const struct pass *pass)
{
    const size_t width = pass->embedding.width;
    float *deltas = pass_deltas(pass, 0);

    for (size_t i = 0; i < pass->count; i++, deltas += 2 * width) {
        const size_t row = pass->rows[i];
        const float miss =
            view_weight(pass->view, row) * (pass->scores[i] - view_target(pass->view, row));

#pragma omp simd
        for (size_t k = 0; k < 2 * width; k++) {
            deltas[k] *= miss;
        }
        deltas[width - 1] = miss;
        deltas[2 * width - 1] = miss;
    }
}

/* A user or an item is charged once for each of its ratings. */
static double penalize_by_use(const struct tensor *tensor, const float *values,
                              const struct penalty *penalty, const struct profile *profile)
{
    double total = 0;

    for (size_t row = 0; row < tensor->rows; row++) {
        total += drove_penalize(*penalty, values + row * tensor->width, tensor->width) *
                 profile->frequencies[row] / (double)profile->rows;
    }
    return total;
}

/* A product of two factors must grow by the ratings' scale, so each takes its square root. */
static void fold(const struct predictor *predictor, struct folded *folded)
{
    const struct model *model = &predictor->model;
    const float *factors = model->parameters + feature_tensor(model)->offset;
    const size_t bias_at = folded->outputs - 1;
    const double unit = predictor->scaling.target_scale;

    for (size_t i = 0; i < folded->features * folded->outputs; i++) {
        folded->weights[i] = factors[i] * (i % folded->outputs == bias_at ? unit : sqrt(unit));
    }
    folded->intercepts[bias_at] = predictor->scaling.target_shift + unit * model->parameters[0];
    folded->first_readable = bias_at;
}

static void name_output(const struct predictor *predictor, size_t output, char *name, size_t size)
{
    if (output < predictor->model.settings.rank) {
        snprintf(name, size, "factor%zu", output + 1);
    } else {
        snprintf(name, size, "bias");
    }
}

static const struct folding folding = {"bias", fold, name_output};

const struct model_kind drove_factorization = {
    .name = "mf",
    .task = TASK_REGRESS,
    .input = INPUT_RATINGS,
    .shape = shape,
    .recipe = recipe,
    .choose_rate = choose_rate,
    .start = start,
    .forward = forward,
    .backward = backward,
    .penalize_by_use = penalize_by_use,
    .block_step = &drove_factorization_step,
    .folding = &folding,
};
