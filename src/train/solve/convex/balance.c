/* A lower bound that slopes along a free intercept bounds nothing. The slopes cancel where the
 * intercept is optimal, so that is solved for first, by conjugate gradients on the kept scores.
 * What little imbalance is left goes by mixing a share e of another lower bound into the tangents:
 *
 *     independent outputs    zero, in the rows whose slopes have the heavier sign
 *     probabilities          the tangent at one distribution q for all rows, which has slopes
 *                            q - [the target], and a height of at least zero */
#include "train/solve/convex/balance.h"

#include "train/solve/algebra/doubles.h"
#include "train/solve/convex/risk.h"
#include "train/solve/line_search.h"

#include <string.h>

#define MOST_SEARCHES 30
#define MOST_TRIES 60 /* in one search */
#define ROUNDING 1e-14

/* Each try reads every score. The bound holds after any number, so a lone bound has few. */
#define TRIES_OF_A_BRIEF_PROBLEM 16

/* The optimal intercept of a class with no rows is minus infinity. This is as good. */
#define IMPOSSIBLE_SCORE (-1e100)

/* Sums over the rows, in the order in which they lie in an array. */
enum {
    RISK,
    HEIGHT,
    POSITIVE_HEIGHT,
    WHOLE_SUMS
};
enum {
    RISING,
    FALLING,
    CURVATURE,
    CLASS_WEIGHT,
    SUMS_PER_OUTPUT
};

struct intercept_search {
    struct objective *objective;
    const double *scores;
    size_t outputs;
    double *shifts; /* [outputs], as are the next two */
    double *origin;
    double *direction;
    double *sums; /* at the shifts */
    int tries_left;
};

static double *sums_of(double *sums, size_t output)
{
    return sums + WHOLE_SUMS + output * SUMS_PER_OUTPUT;
}

static double imbalance_of(const struct intercept_search *search, size_t output)
{
    const double *sums = sums_of(search->sums, output);

    return sums[RISING] - sums[FALLING];
}

static void tally_output(const struct objective *objective, const struct risk_chunk *chunk,
                         size_t output, double *sums)
{
    const size_t outputs = objective->problem.outputs;
    const double *slopes = objective->slopes + chunk->rows.first * outputs;
    const double *curvatures = objective->curvatures + chunk->rows.first * outputs;
    double whole[WHOLE_SUMS] = {0};
    double own[SUMS_PER_OUTPUT] = {0};

    for (size_t i = output; i < chunk->size; i += outputs) {
        const double height = chunk->weights[i] * chunk->tangents[i] - slopes[i] * chunk->scores[i];

        whole[RISK] += chunk->weights[i] * chunk->smoothed[i];
        whole[HEIGHT] += height;
        whole[POSITIVE_HEIGHT] += (fabs(height) + height) / 2;
        own[RISING] += (fabs(slopes[i]) + slopes[i]) / 2;
        own[FALLING] += (fabs(slopes[i]) - slopes[i]) / 2;
        own[CURVATURE] += curvatures[i];
    }
    for (size_t i = 0; i < WHOLE_SUMS; i++) {
        sums[i] += whole[i];
    }
    for (size_t i = 0; i < SUMS_PER_OUTPUT; i++) {
        sums_of(sums, output)[i] += own[i];
    }
}

static void tally_block(const void *context, struct range block, double *sums)
{
    const struct intercept_search *search = context;
    const struct objective *objective = search->objective;
    const struct score_line at = {.scores = search->scores, .shifts = search->shifts};

    for (size_t row = block.first; row < range_end(block);) {
        const struct risk_chunk chunk =
            drove_risk_chunk(objective, &at, (struct range){row, range_end(block) - row});

        for (size_t k = 0; k < search->outputs; k++) {
            tally_output(objective, &chunk, k, sums);
        }
        row += chunk.rows.count;
    }
    for (size_t row = block.first;
         objective->problem.loss->probabilities != NULL && row < range_end(block); row++) {
        sums_of(sums, (size_t)objective->targets[row])[CLASS_WEIGHT] += objective->row_weights[row];
    }
}

static void tally(struct intercept_search *search)
{
    struct objective *objective = search->objective;

    drove_crew_sum(&objective->crew, &objective->matrix.rows, tally_block, search,
                   WHOLE_SUMS + SUMS_PER_OUTPUT * search->outputs, search->sums);
}

static struct line_point point_at(const struct intercept_search *search, double step)
{
    struct line_point point = {.step = step, .value = search->sums[RISK]};

    for (size_t k = 0; k < search->outputs; k++) {
        point.slope += search->direction[k] * imbalance_of(search, k);
    }
    return point;
}

static struct line_point try_step(void *context, double step)
{
    struct intercept_search *search = context;

    for (size_t k = 0; k < search->outputs; k++) {
        search->shifts[k] = search->origin[k] + step * search->direction[k];
    }
    tally(search);
    search->tries_left--;
    return point_at(search, step);
}

/* As a share of the slopes' sizes. */
static double worst_imbalance(const struct intercept_search *search)
{
    double worst = 0;

    for (size_t k = 0; k < search->outputs; k++) {
        const double *sums = sums_of(search->sums, k);

        if (imbalance_of(search, k) != 0) {
            worst = fmax(worst, fabs(imbalance_of(search, k)) / fmax(sums[RISING], sums[FALLING]));
        }
    }
    return worst;
}

static double newton_step(const struct intercept_search *search, size_t output)
{
    const double curvature = sums_of(search->sums, output)[CURVATURE];

    return -imbalance_of(search, output) / (curvature > 0 ? curvature : 1);
}

/* Fletcher and Reeves's direction, which one output does not need. Returns the gradient's size. */
static double turn(struct intercept_search *search, double last_size)
{
    double size = 0;

    for (size_t k = 0; k < search->outputs; k++) {
        size -= newton_step(search, k) * imbalance_of(search, k);
    }

    const double kept = search->outputs > 1 && size < 4 * last_size ? size / last_size : 0;

    for (size_t k = 0; k < search->outputs; k++) {
        search->origin[k] = search->shifts[k];
        search->direction[k] = newton_step(search, k) + kept * search->direction[k];
    }
    return size;
}

static void solve_for_intercept(struct intercept_search *search)
{
    const double tolerance = search->objective->problem.tolerance;
    const double wanted = fmax(fmin(worst_imbalance(search), tolerance) / 100, ROUNDING);
    double size = 0;

    for (int i = 0; i < MOST_SEARCHES && search->tries_left > 0 && worst_imbalance(search) > wanted;
         i++) {
        size = turn(search, size);

        const struct line line = {
            .evaluate = try_step,
            .context = search,
            .origin = point_at(search, 0),
            .first_step = 1,
            .longest_step = INFINITY,
            .flatness = 0.1,
            .most_tries = search->tries_left < MOST_TRIES ? search->tries_left : MOST_TRIES,
            .noise = ROUNDING * fabs(search->sums[RISK]),
        };

        if (!(line.origin.slope < 0) || drove_search_line(&line).step == 0) {
            return;
        }
    }
}

static void rule_out_absent_classes(struct intercept_search *search)
{
    bool any = false;

    for (size_t k = 0; k < search->outputs; k++) {
        if (sums_of(search->sums, k)[CLASS_WEIGHT] == 0) {
            search->shifts[k] = IMPOSSIBLE_SCORE;
            any = true;
        }
    }
    if (any) {
        tally(search);
    }
}

/* Both kinds of mixing return the share e. */
static double shrink_heavier_side(const struct intercept_search *search)
{
    const struct range own = own_scores(search->objective);
    double *slopes = search->objective->slopes;

    for (size_t k = 0; k < search->outputs; k++) {
        const double *sums = sums_of(search->sums, k);
        const double of_rising = sums[RISING] > sums[FALLING] ? sums[FALLING] / sums[RISING] : 1;
        const double of_falling = sums[FALLING] > sums[RISING] ? sums[RISING] / sums[FALLING] : 1;

        for (size_t i = own.first + k; i < range_end(own); i += search->outputs) {
            slopes[i] *= slopes[i] > 0 ? of_rising : of_falling;
        }
    }
    return worst_imbalance(search);
}

/* The share is the least that leaves no probability of q negative. */
static double mix_in_distribution(const struct intercept_search *search)
{
    const struct objective *objective = search->objective;
    const struct range own = drove_crew_part(&objective->crew, &objective->matrix.rows);
    const size_t outputs = search->outputs;
    double *share_of_q = search->direction;
    double share = 0;

    for (size_t k = 0; k < outputs; k++) {
        const double excess = imbalance_of(search, k);

        share = excess > 0 ? fmax(share, excess / (sums_of(search->sums, k)[CLASS_WEIGHT] + excess))
                           : share;
    }
    for (size_t k = 0; k < outputs; k++) {
        share_of_q[k] =
            share * sums_of(search->sums, k)[CLASS_WEIGHT] - (1 - share) * imbalance_of(search, k);
    }

    for (size_t row = own.first; row < range_end(own); row++) {
        const double weight = objective->row_weights[row];
        double *slopes = objective->slopes + row * outputs;

        for (size_t k = 0; k < outputs; k++) {
            slopes[k] = (1 - share) * slopes[k] + weight * share_of_q[k];
        }
        slopes[(size_t)objective->targets[row]] -= weight * share;
    }
    return share;
}

double drove_balanced_tangents(struct objective *objective, const double *scores)
{
    const size_t outputs = objective->problem.outputs;
    const bool has_probabilities = objective->problem.loss->probabilities != NULL;
    struct intercept_search search = {
        .objective = objective,
        .scores = scores,
        .outputs = outputs,
        .shifts = objective->notes,
        .origin = objective->notes + outputs,
        .direction = objective->notes + 2 * outputs,
        .sums = objective->notes + 3 * outputs,
        .tries_left =
            objective->problem.is_brief ? TRIES_OF_A_BRIEF_PROBLEM : MOST_SEARCHES * MOST_TRIES,
    };

    memset(objective->notes, 0, 3 * outputs * sizeof(double));
    tally(&search);
    if (!intercept_is_free(objective)) {
        return search.sums[HEIGHT];
    }
    if (has_probabilities) {
        rule_out_absent_classes(&search);
    }
    solve_for_intercept(&search);

    const double share =
        has_probabilities ? mix_in_distribution(&search) : shrink_heavier_side(&search);

    return search.sums[HEIGHT] - share * search.sums[POSITIVE_HEIGHT];
}
