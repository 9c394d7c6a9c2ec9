/* Biased matrix factorisation. Each user and each item has a row [factors..., bias], and
 *     score = p.q + p_bias + q_bias
 * on standardised ratings, so an id that was never seen falls back to the mean and the other's
 * bias. With `--scale none` nothing is taken off the ratings, and "mean" holds their mean. */
#include "models/fused.h"
#include "models/kinds/factors.h"
#include "models/losses/loss.h"

#include <string.h>

#define RATE_PER_RATING 0.05

/* A rating is fetched well ahead, and then, once it is there, the rows that it names. */
#define RATINGS_AHEAD 16
#define PREFETCH_DISTANCE 6

static bool shape(struct model *model, const struct schema *schema, drove_error *error)
{
    model->loss = &drove_squared_loss;
    model->terms_per_row = 2; /* the user's and the item's */
    return drove_shape_factors(model, schema, error);
}

static bool start(struct model *model, const struct start_query *query, drove_error *error)
{
    model->parameters[0] = (float)query->profile->target_mean;
    return drove_randomize_factors(model, query, error);
}

static struct recipe recipe(const struct model *model, const struct profile *profile)
{
    (void)model;
    return (struct recipe){
        .optimizer = "sgd",
        .batch = drove_safe_factor_batch(profile),
        .worker_batch = 1,
        .chunk_rows = 2048,
        .epochs = 20,
        .l2 = 0.07,
    };
}

static bool choose_rate(const struct rate_query *query, double *rate, drove_error *error)
{
    (void)error;
    *rate = drove_factor_rate(query, RATE_PER_RATING);
    return true;
}

static void prefetch_pair(const struct pass *pass, size_t row)
{
    const uint32_t *pair = drove_view_pair(pass->view, row);

    for (size_t side = 0; side < 2 && pair[side] != UNSEEN_ENTITY; side++) {
        prefetch_factors(&pass->embedding, pair[side]);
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
    .penalize_by_use = drove_penalize_by_use,
    .block_step = &drove_factorization_step,
    .folding = &drove_factor_folding,
};
