/* The step d minimises a quadratic model of the smooth part, together with the L1 penalty itself:
 *
 *     g'd + d'H d / 2 + l1 |w + d|
 *
 * Coordinate descent soon finds which weights are zero, but crawls where features are correlated.
 * So it takes turns with exact solves on the weights that are not zero, whose signs make the
 * penalty linear. Such a solve stops short where the first of them reaches zero. */
#include "train/solve/convex/directions/proximal_newton.h"

#include "train/solve/algebra/doubles.h"

#define SWEEPS 30
#define MOST_SOLVES 40

/* Arrays are of one square's places. */
struct lasso {
    struct crew alone;
    size_t order;
    const double *hessian;
    double *weights; /* w + d */
    double *slopes;  /* g + H d */
    double *l1;      /* infinite for padding, which so stays zero */
    double *start;   /* w */

    size_t *support; /* the places that a solve may move */
    double *moves;
    double *factor;
};

static void move(const struct lasso *lasso, size_t place, double to)
{
    const double change = to - lasso->weights[place];

    if (change != 0) {
        lasso->weights[place] = to;
        drove_doubles_add(lasso->alone.kernels->isa, lasso->order, lasso->slopes, change,
                          lasso->hessian + place * lasso->order, lasso->slopes);
    }
}

static void sweep(const struct lasso *lasso)
{
    for (size_t j = 0; j < lasso->order; j++) {
        const double curvature = lasso->hessian[j * lasso->order + j];
        const double pull = curvature * lasso->weights[j] - lasso->slopes[j];

        move(lasso, j, soft_threshold(pull, lasso->l1[j]) / curvature);
    }
}

/* Leaves the moves of the support, and returns its size. */
static size_t solve_on_support(const struct lasso *lasso)
{
    size_t count = 0;

    for (size_t j = 0; j < lasso->order; j++) {
        if (lasso->weights[j] != 0 || lasso->l1[j] == 0) {
            lasso->moves[count] = -lasso->slopes[j] - copysign(lasso->l1[j], lasso->weights[j]);
            lasso->support[count++] = j;
        }
    }

    const struct squares factor = {1, round_up(count, DOUBLES_PER_LINE), lasso->factor};

    for (size_t a = 0; a < factor.order; a++) {
        for (size_t b = 0; b < factor.order; b++) {
            factor.numbers[a * factor.order + b] =
                a < count && b < count
                    ? lasso->hessian[lasso->support[a] * lasso->order + lasso->support[b]]
                    : a == b;
        }
        lasso->moves[a] = a < count ? lasso->moves[a] : 0;
    }
    drove_cholesky_factor(&lasso->alone, &factor);
    drove_cholesky_solve(lasso->alone.kernels->isa, factor.order, factor.numbers, lasso->moves);
    return count;
}

/* Returns whether it went all the way. */
static bool step_on_support(const struct lasso *lasso)
{
    const size_t count = solve_on_support(lasso);
    size_t blocker = SIZE_MAX;
    double share = 1;

    for (size_t a = 0; a < count; a++) {
        const double to_zero = -lasso->weights[lasso->support[a]] / lasso->moves[a];

        if (lasso->l1[lasso->support[a]] > 0 && to_zero > 0 && to_zero < share) {
            share = to_zero;
            blocker = a;
        }
    }
    for (size_t a = 0; a < count; a++) {
        const size_t j = lasso->support[a];

        move(lasso, j, a == blocker ? 0 : lasso->weights[j] + share * lasso->moves[a]);
    }
    return blocker == SIZE_MAX;
}

static bool zeros_want_to_stay(const struct lasso *lasso)
{
    for (size_t j = 0; j < lasso->order; j++) {
        if (lasso->weights[j] == 0 && lasso->l1[j] > 0 &&
            fabs(lasso->slopes[j]) > lasso->l1[j] * (1 + 1e-10)) {
            return false;
        }
    }
    return true;
}

static void solve(const struct lasso *lasso)
{
    bool went_all_the_way = true;

    for (int solves = 0; solves < MOST_SOLVES; solves++) {
        for (int i = 0; went_all_the_way && i < SWEEPS; i++) {
            sweep(lasso);
        }
        went_all_the_way = step_on_support(lasso);
        if (went_all_the_way && zeros_want_to_stay(lasso)) {
            return;
        }
    }
}

static void mirror(size_t order, double *square)
{
    for (size_t i = 0; i < order; i++) {
        for (size_t j = 0; j < i; j++) {
            square[i * order + j] = square[j * order + i];
        }
    }
}

/* Only the intercept's change matters, so it starts from zero. */
static void place_weights(const struct lasso *lasso, const struct hessian *hessian, size_t square,
                          const double *weights)
{
    const struct objective *objective = hessian->diagonal->objective;

    for (size_t place = 0; place < lasso->order; place++) {
        const size_t index = drove_hessian_index(hessian, square, place);

        lasso->start[place] = index < objective->intercept ? weights[index] : 0;
        lasso->weights[place] = lasso->start[place];
        lasso->l1[place] = index != SIZE_MAX ? penalty_at(objective, index).l1 : INFINITY;
    }
}

void drove_proximal_newton_direction(const struct hessian *hessian, const double *weights,
                                     const double *gradient, double *direction)
{
    const struct crew *crew = &hessian->diagonal->objective->crew;
    const struct range own = crew_share(crew, hessian->shape.squares);
    const struct member alone = {.count = 1};
    const size_t order = hessian->shape.order;
    struct lasso lasso = {
        .alone = {.member = &alone, .kernels = crew->kernels},
        .order = order,
        .weights = crew->scratch,
        .slopes = crew->scratch + order,
        .l1 = crew->scratch + 2 * order,
        .start = crew->scratch + 3 * order,
        .support = (size_t *)(crew->scratch + 4 * order),
        .moves = crew->scratch + 5 * order,
        .factor = crew->scratch + 6 * order,
    };

    for (size_t square = own.first; square < range_end(own); square++) {
        mirror(order, square_at(&hessian->squares, square));
        lasso.hessian = square_at(&hessian->squares, square);
        place_weights(&lasso, hessian, square, weights);
        drove_hessian_gather(hessian, square, gradient, lasso.slopes);

        solve(&lasso);
        drove_doubles_add(crew->kernels->isa, order, lasso.weights, -1, lasso.start, lasso.moves);
        drove_hessian_scatter(hessian, square, lasso.moves, direction);
    }
    crew_wait(crew);
}
