/* Matrix factorisation's fused step; kernels.h has the formula. The arithmetic is a few dozen
 * cycles a rating, so the speed comes from fetching rows long before their turn. */
#ifndef DROVE_KERNELS_VECTOR_RATINGS_H
#define DROVE_KERNELS_VECTOR_RATINGS_H

#include "kernels/vector/sparse.h"
#include "kernels/vector/transposed.h"

#define RATINGS_AHEAD ((size_t)12) /* enough steps to cover a trip to memory */

/* For writing: that also takes the lines from any other core that holds them. */
INLINE void prefetch_pair(struct embedding view, const uint32_t *pair, size_t width)
{
    UNROLLED
    for (size_t side = 0; side < 2; side++) {
        const float *row = look_up(view, pair[side], width);

        for (size_t at = 0; at + 1 < width; at += FLOATS_PER_LINE) {
            __builtin_prefetch(row + at, 1);
        }
        __builtin_prefetch(row + width - 1, 1);
    }
}

/* p <- keep p + pull q and q <- keep q + pull p, from the old values. */
INLINE void step_factors(size_t rank, float keep, float pull, float *user, float *item)
{
    size_t at = 0;

    for (; at + LANES <= rank; at += LANES) {
        const vector p = load(user + at);
        const vector q = load(item + at);

        store(user + at, multiply_add(broadcast(pull), q, keep * p));
        store(item + at, multiply_add(broadcast(pull), p, keep * q));
    }
    if (at < rank) {
        const vector p = load_first(user + at, rank - at);
        const vector q = load_first(item + at, rank - at);

        store_first(user + at, multiply_add(broadcast(pull), q, keep * p), rank - at);
        store_first(item + at, multiply_add(broadcast(pull), p, keep * q), rank - at);
    }
}

INLINE float step_ratings_of_rank(struct rating_steps steps, const struct embedding *embedding,
                                  size_t rank)
{
    const struct embedding view = *embedding;
    const float keep = 1 - steps.rate * steps.l2;
    float squares = 0;

    for (size_t i = 0; i < smaller(steps.count, RATINGS_AHEAD); i++) {
        prefetch_pair(view, steps.pairs + 2 * i, rank + 1);
    }

    for (size_t i = 0; i < steps.count; i++) {
        if (i + RATINGS_AHEAD < steps.count) {
            prefetch_pair(view, steps.pairs + 2 * (i + RATINGS_AHEAD), rank + 1);
        }

        float *user = look_up(view, steps.pairs[2 * i], rank + 1);
        float *item = look_up(view, steps.pairs[2 * i + 1], rank + 1);
        const float user_bias = user[rank];
        const float item_bias = item[rank];
        const float error = dot(rank, user, item) + (user_bias + item_bias - steps.targets[i]);
        const float pull = -steps.rate * error;

        step_factors(rank, keep, pull, user, item);
        user[rank] = fmaf(keep, user_bias, pull);
        item[rank] = fmaf(keep, item_bias, pull);
        squares = fmaf(error, error, squares);
    }
    return squares / 2;
}

/* The usual ranks get copies with no inner loops. */
static float step_ratings(const struct rating_steps *steps, const struct embedding *embedding)
{
    switch (embedding->width - 1) {
    case 16:
        return step_ratings_of_rank(*steps, embedding, 16);
    case 32:
        return step_ratings_of_rank(*steps, embedding, 32);
    default:
        return step_ratings_of_rank(*steps, embedding, embedding->width - 1);
    }
}

#endif
