/* Each pair (s, y) updates the model B of the inverse Hessian so that B y = s:
 *
 *     B <- (I - s y' / s'y) B (I - y s' / s'y) + s s' / s'y
 *
 * B is never formed. Its product with a vector unrolls into two loops over the pairs (Nocedal
 * 1980), around a first guess: the preconditioner's inverse, scaled to agree with the newest pair.
 */
#include "train/solve/lbfgs.h"

#include "train/solve/algebra/doubles.h"

#include <float.h>

void drove_lbfgs_take(struct lbfgs *lbfgs, const struct space *space, size_t capacity, size_t first,
                      struct pool *pool)
{
    const size_t stride = round_up(space->size, DOUBLES_PER_LINE) + DOUBLES_PER_LINE;
    double *of_first = drove_pool_take(pool, 2 * first, stride * sizeof(double));
    double *of_others =
        drove_pool_take_spare(pool, 2 * (capacity - first), stride * sizeof(double));

    *lbfgs = (struct lbfgs){.capacity = capacity, .wanted = capacity};
    for (size_t i = 0; !pool->failed && i < capacity; i++) {
        lbfgs->steps[i] =
            i < first ? of_first + 2 * i * stride : of_others + 2 * (i - first) * stride;
        lbfgs->changes[i] = lbfgs->steps[i] + stride;
    }
}

struct saved_array drove_lbfgs_saved_array(struct lbfgs *lbfgs, const struct space *space,
                                           size_t index)
{
    const size_t pair = (index - 1) / 2;

    if (index == 0) {
        return (struct saved_array){.bytes = &lbfgs->ring, .size = sizeof lbfgs->ring};
    }
    if (pair >= smaller(lbfgs->ring.count, lbfgs->capacity)) {
        return (struct saved_array){0};
    }
    return (struct saved_array){.bytes = index % 2 == 1 ? lbfgs->steps[pair] : lbfgs->changes[pair],
                                .size = space->size * sizeof(double)};
}

/* Age 0 is the newest. */
static size_t place_of(const struct lbfgs *lbfgs, size_t age)
{
    return (lbfgs->ring.next + lbfgs->ring.count - 1 - age) % lbfgs->ring.count;
}

static double first_guess_scale(const struct lbfgs *lbfgs,
                                const struct preconditioner *preconditioner)
{
    if (lbfgs->ring.count == 0 || preconditioner->measure == NULL) {
        return 1;
    }

    const size_t newest = place_of(lbfgs, 0);
    const double size = preconditioner->measure(preconditioner->context, lbfgs->changes[newest]);

    return size > 0 ? lbfgs->ring.products[newest] / size : 1;
}

/* In both loops, the update for one pair also takes the dot product that the next one needs. */
void drove_lbfgs_direction(const struct lbfgs *lbfgs, struct crew *crew, const struct space *space,
                           const struct preconditioner *preconditioner, double *vector)
{
    const size_t count = lbfgs->ring.count;
    const double *products = lbfgs->ring.products;
    double along_step[MOST_PAIRS];
    double dot =
        count > 0 ? drove_vector_dot(crew, space, lbfgs->steps[place_of(lbfgs, 0)], vector) : 0;

    for (size_t age = 0; age < count; age++) {
        const size_t i = place_of(lbfgs, age);
        const double *next = age + 1 < count ? lbfgs->steps[place_of(lbfgs, age + 1)] : vector;

        along_step[age] = dot / products[i];
        dot = drove_vector_add_and_dot(crew, space, vector, -along_step[age], lbfgs->changes[i],
                                       next);
    }

    /* The sign changes here, and so in the second loop. */
    preconditioner->divide(preconditioner->context, vector);
    drove_vector_scale(crew, space, -first_guess_scale(lbfgs, preconditioner), vector, vector);
    if (count > 0) {
        dot = drove_vector_dot(crew, space, lbfgs->changes[place_of(lbfgs, count - 1)], vector);
    }

    for (size_t age = count; age-- > 0;) {
        const size_t i = place_of(lbfgs, age);
        const double *next = age > 0 ? lbfgs->changes[place_of(lbfgs, age - 1)] : vector;

        dot = drove_vector_add_and_dot(crew, space, vector, -along_step[age] - dot / products[i],
                                       lbfgs->steps[i], next);
    }
}

void drove_lbfgs_begin_pair(struct lbfgs *lbfgs, const struct crew *crew, const struct space *space,
                            double step, const double *direction, const double *gradient)
{
    if (lbfgs->capacity > 0) {
        drove_vector_scale(crew, space, step, direction, lbfgs->steps[lbfgs->ring.next]);
        drove_vector_scale(crew, space, -1, gradient, lbfgs->changes[lbfgs->ring.next]);
    }
}

/* A pair along which the objective does not bend upwards would spoil the model, which then starts
 * afresh. */
void drove_lbfgs_end_pair(struct lbfgs *lbfgs, struct crew *crew, const struct space *space,
                          const double *gradient)
{
    struct pair_ring *ring = &lbfgs->ring;
    const size_t i = ring->next;

    if (lbfgs->capacity == 0) {
        return;
    }
    ring->products[i] =
        drove_vector_add_and_dot(crew, space, lbfgs->changes[i], 1, gradient, lbfgs->steps[i]);

    if (ring->products[i] >= DBL_MIN) {
        ring->count = larger(ring->count, i + 1);
        ring->next = i + 1 < larger(ring->count, lbfgs->wanted) ? i + 1 : 0;
    } else {
        lbfgs_forget(lbfgs);
    }
}
