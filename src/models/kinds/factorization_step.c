/* Matrix factorisation by plain SGD, a block of ratings at a time. kernels.h has the formula. */
#include "kernels/racy.h"
#include "models/fused.h"

static void list_rating(const struct model *model, const struct view *view, size_t row,
                        const struct rating_list *list, size_t place)
{
    const uint32_t *pair = drove_view_pair(view, row);
    const bool is_known = pair[0] != UNSEEN_ENTITY && pair[1] != UNSEEN_ENTITY;
    const float mean = model->parameters[0];

    /* Training rows are unknown only in a damaged file, which fails the run anyway. */
    list->pairs[2 * place] = is_known ? pair[0] : 0;
    list->pairs[2 * place + 1] = is_known ? pair[1] : 0;
    list->targets[place] = view_target(view, row) - mean;
}

static float descend(const struct descent *descent, const struct rating_list *list,
                     struct range places)
{
    const struct rating_steps steps = {
        .count = places.count,
        .pairs = list->pairs + 2 * places.first,
        .targets = list->targets + places.first,
        .rate = descent->rate,
        .l2 = descent->l2,
    };

    return descent->kernels->step_ratings(&steps, &descent->embedding);
}

static float squared_norm(const struct descent *descent, const struct rating_list *list,
                          size_t place)
{
    const size_t rank = descent->embedding.width - 1;
    const float *user = embedding_row(&descent->embedding, list->pairs[2 * place]);
    const float *item = embedding_row(&descent->embedding, list->pairs[2 * place + 1]);
    float error = racy_load(user + rank) + racy_load(item + rank) - list->targets[place];
    float squares = 0;

    for (size_t k = 0; k < rank; k++) {
        error += racy_load(user + k) * racy_load(item + k);
    }
    for (size_t k = 0; k <= rank; k++) {
        const float p = racy_load(user + k);
        const float q = racy_load(item + k);
        const float by_user = error * (k < rank ? q : 1) + descent->l2 * p;
        const float by_item = error * (k < rank ? p : 1) + descent->l2 * q;

        squares += by_user * by_user + by_item * by_item;
    }
    return squares;
}

const struct block_step drove_factorization_step = {
    .list = list_rating,
    .descend = descend,
    .squared_norm = squared_norm,
};
