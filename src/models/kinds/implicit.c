/* Factorisation of implicit feedback, by Bayesian personalised ranking (Rendle et al., 2009). A row
 * says that a user had an item. That item should outscore one that the user did not have:
 *     score = p.q + q_bias        loss = log(1 + exp(negative's score - item's score))
 * Most items soon score too low to teach anything, so the negative is the best scoring of a few
 * that are drawn at random (Zhang et al., 2013).
 *
 * The tensors are those of the explicit factorisation, with the mean and the users' biases 0. */
#include "data/feedback/negatives.h"
#include "models/kinds/factors.h"
#include "models/losses/loss.h"

#include <math.h>
#include <string.h>

#define RATE_PER_PAIR 0.1
#define EPOCHS 30
#define DEFAULT_L2 0.025

/* A row's terms of the gradient. */
enum term {
    USER,
    ITEM,
    NEGATIVE,
    TERMS
};

static bool shape(struct model *model, const struct schema *schema, drove_error *error)
{
    model->terms_per_row = TERMS;
    return drove_shape_factors(model, schema, error);
}

static bool extend_rows(struct view *view, struct profile *profile, struct pool *pool)
{
    view->negatives = drove_negatives_make(view, profile->rows, pool);
    profile->longest_row = TERMS;
    profile->entries = TERMS * profile->rows;
    return view->negatives != NULL;
}

static struct recipe recipe(const struct model *model, const struct profile *profile)
{
    (void)model;
    return (struct recipe){
        .optimizer = "sgd",
        .batch = drove_safe_factor_batch(profile),
        .worker_batch = 1,
        .epochs = EPOCHS,
        .l2 = DEFAULT_L2,
    };
}

static bool choose_rate(const struct rate_query *query, double *rate, drove_error *error)
{
    (void)error;
    *rate = drove_factor_rate(query, RATE_PER_PAIR);
    return true;
}

/* ---- One row ---- */

static float *term_of(const struct pass *pass, size_t i, enum term term)
{
    return pass_deltas(pass, 0) + (TERMS * i + term) * pass->embedding.width;
}

static struct sparse_row *entries_of(const struct pass *pass, size_t i)
{
    return pass->activations->entries + TERMS * (pass->first + i);
}

/* Copies an entity's row out of the racy weights. One that was never seen has zeros. */
static void fetch(const struct pass *pass, uint32_t entity, float *copy)
{
    if (entity != UNSEEN_ENTITY) {
        pass->kernels->copy(pass->embedding.width, embedding_row(&pass->embedding, entity), copy);
    } else {
        memset(copy, 0, pass->embedding.width * sizeof *copy);
    }
}

static float score(const struct pass *pass, const float *user, const float *item)
{
    const size_t rank = pass->embedding.width - 1;

    return pass->kernels->dot(rank, user, item) + item[rank];
}

/* The row's weighted loss, and its derivative by the item's score. */
static float compare(const struct pass *pass, size_t i, float *slope)
{
    const float weight = view_weight(pass->view, pass->rows[i]);
    const float margin =
        pass->scores[i] - score(pass, term_of(pass, i, USER), term_of(pass, i, NEGATIVE));
    const float loss =
        drove_logistic_loss.compare(&(struct comparison){.outputs = 1}, &margin, 1, slope);

    *slope *= weight;
    return weight * loss;
}

/* NULL if the user had every candidate. `room` takes a row. */
static const uint32_t *hardest_negative(const struct pass *pass, const uint32_t *pair, uint64_t key,
                                        const float *user, float *room)
{
    const struct negatives *negatives = pass->view->negatives;
    const struct item_set had = pair[USER] != UNSEEN_ENTITY
                                    ? items_of_user(&negatives->had, pair[USER])
                                    : (struct item_set){0};
    const uint32_t *hardest = NULL;
    float highest = -INFINITY;

    for (size_t draw = 0; draw < negatives->candidates; draw++) {
        prefetch_factors(&pass->embedding, *draw_item(negatives, key, draw));
    }
    for (size_t draw = 0; draw < negatives->candidates; draw++) {
        const uint32_t *candidate = draw_item(negatives, key, draw);

        fetch(pass, *candidate, room);

        const float own = score(pass, user, room);

        if (!(own <= highest) && *candidate != pair[ITEM] && !has_item(had, *candidate)) {
            hardest = candidate;
            highest = own;
        }
    }
    return hardest;
}

/* Leaves copies of the row's user, item and negative in place of their deltas. */
static void forward_row(const struct pass *pass, size_t i)
{
    static const float one = 1;
    const size_t row = pass->rows[i];
    const uint32_t *pair = drove_view_pair(pass->view, row);
    struct sparse_row *entries = entries_of(pass, i);
    float *user = term_of(pass, i, USER);
    float *negative = term_of(pass, i, NEGATIVE);

    fetch(pass, pair[USER], user);
    fetch(pass, pair[ITEM], term_of(pass, i, ITEM));
    pass->scores[i] = score(pass, user, term_of(pass, i, ITEM));
    if (pass->losses == NULL) {
        return;
    }

    const uint64_t key = random_bits(~pass->random_key, row);
    const uint32_t *entities[TERMS] = {pair + USER, pair + ITEM,
                                       hardest_negative(pass, pair, key, user, negative)};
    float slope = 0;

    for (size_t term = 0; term < TERMS; term++) {
        const bool is_used = entities[NEGATIVE] != NULL && *entities[term] != UNSEEN_ENTITY;

        entries[term] = (struct sparse_row){is_used, entities[term], &one};
    }
    pass->losses[i] = 0;
    if (entities[NEGATIVE] != NULL) {
        fetch(pass, *entities[NEGATIVE], negative);
        pass->losses[i] = compare(pass, i, &slope);
    }
}

static void forward(const struct pass *pass)
{
    for (size_t i = 0; i < pass->count; i++) {
        prefetch_after(pass, i);
        forward_row(pass, i);
    }
}

static void backward_row(const struct pass *pass, size_t i)
{
    const size_t rank = pass->embedding.width - 1;
    float *user = term_of(pass, i, USER);
    float *item = term_of(pass, i, ITEM);
    float *negative = term_of(pass, i, NEGATIVE);
    float slope = 0;

    compare(pass, i, &slope);
#pragma omp simd
    for (size_t k = 0; k < rank; k++) {
        const float by_item = slope * user[k];

        user[k] = slope * (item[k] - negative[k]);
        item[k] = by_item;
        negative[k] = -by_item;
    }
    user[rank] = 0;
    item[rank] = slope;
    negative[rank] = -slope;
}

static void backward(const struct pass *pass)
{
    for (size_t i = 0; i < pass->count; i++) {
        if (entries_of(pass, i)[NEGATIVE].count > 0) {
            backward_row(pass, i);
        }
    }
}

const struct model_kind drove_implicit = {
    .name = "implicit",
    .task = TASK_NONE,
    .input = INPUT_RATINGS,
    .shape = shape,
    .extend_rows = extend_rows,
    .start = drove_randomize_factors,
    .recipe = recipe,
    .choose_rate = choose_rate,
    .forward = forward,
    .backward = backward,
    .penalize_by_use = drove_penalize_by_use,
    .folding = &drove_factor_folding,
};
