/* The four ways to choose a direction, and which suits a problem:
 *
 *                          no L1                     L1
 *     few parameters       Newton                    proximal Newton
 *     many                 preconditioned L-BFGS     orthant-wise L-BFGS
 *
 * L-BFGS starts with the diagonal as its preconditioner, which is all that text needs. Correlated
 * features need the Hessian, and nobody knows beforehand whether they are. So it changes over once
 * the passes so far have cost as much as a Hessian would, and never loses more than a factor of
 * two. On tall data that is at once, and a sampled Hessian with L-BFGS takes the place of Newton.
 * It is also at once if the start (minibatch.c) has shown that the diagonal is not enough.
 */
#include "train/solve/convex/directions/orthant.h"
#include "train/solve/convex/directions/proximal_newton.h"
#include "train/solve/convex/state.h"

#define MOST_HESSIAN_ORDER 2100
#define MOST_HESSIAN_BYTES 128e6

/* In the unit of drove_matrix_cost. */
#define NEGLIGIBLE_COST 1e8
#define MOST_NEWTON_COST 5e8
#define SCORE_COST 400
#define WEIGHT_COST 200
#define PAIR_COST 40 /* for each weight */

#define FEWEST_PAIRS 3
#define PAIRS_SHARE 0.15 /* of a pass's cost */
#define PASSES_PER_PAIR 8
#define MOST_PAIRS_BYTES 128e6
#define LONGEST_REFRESH_GAP 48.0

static double plain_pass_cost(const struct convex_problem *problem)
{
    return drove_matrix_cost(problem->view, problem->profile, problem->outputs) +
           SCORE_COST * (double)problem->profile->rows * (double)problem->outputs +
           WEIGHT_COST * parameters_of(problem);
}

void drove_centre_classes(const struct convex *convex, double *vector)
{
    const struct convex_problem *problem = &convex->objective.problem;
    const struct range own = own_weights(&convex->objective);

    if (problem->loss->probabilities == NULL || problem->penalty.l1 > 0 ||
        problem->penalty.precisions != NULL) {
        return;
    }
    for (size_t j = own.first; j < range_end(own); j += problem->outputs) {
        double sum = 0;

        for (size_t k = 0; k < problem->outputs; k++) {
            sum += vector[j + k];
        }
        for (size_t k = 0; k < problem->outputs; k++) {
            vector[j + k] -= sum / (double)problem->outputs;
        }
    }
}

/* An easy problem is done before more pairs would pay for their time and memory. */
size_t drove_wanted_pairs(const struct convex *convex)
{
    const double affordable = (PAIRS_SHARE * convex->pass_cost + NEGLIGIBLE_COST / 100) /
                              (PAIR_COST * parameters_of(&convex->objective.problem));
    const size_t earned = (size_t)convex->now.standing.passes / PASSES_PER_PAIR;

    return smaller(larger(larger((size_t)affordable, earned), FEWEST_PAIRS),
                   convex->lbfgs.capacity);
}

static void form_hessian(struct convex *convex)
{
    drove_diagonal_refresh(&convex->diagonal);
    drove_hessian_form(&convex->hessian);
}

static void factor_hessian(struct convex *convex)
{
    form_hessian(convex);
    drove_cholesky_factor(&convex->objective.crew, &convex->hessian.squares);
    convex->now.uses_hessian = true;
}

/* The curvature changes most at first, so the gaps between refreshes grow. A fresh Hessian gains
 * more than a fresh diagonal, and comes more often if it is cheap. */
static void refresh_preconditioner(struct convex *convex)
{
    const double passes = (double)convex->now.standing.passes;
    const double cost = drove_hessian_cost(&convex->hessian.shape);
    const bool is_earned = cost <= NEGLIGIBLE_COST + (passes + 1) * convex->pass_cost;
    double gap = fmin(fmax(3 * passes, 2), LONGEST_REFRESH_GAP);

    if (convex->hessian.squares.count > 0 && (is_earned || convex->now.uses_hessian)) {
        factor_hessian(convex);
        gap = fmax(fmax(gap / 3, 2), 2 * cost / convex->pass_cost);
    } else {
        drove_diagonal_refresh(&convex->diagonal);
    }
    convex->now.next_refresh = (uint64_t)(passes + gap);
}

/* With no pairs, and the Hessian as the preconditioner, this is Newton's direction. */
static void quasi_newton_direction(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    const struct preconditioner by_hessian = {drove_hessian_divide, NULL, &convex->hessian};
    const struct preconditioner by_diagonal = {drove_diagonal_divide, drove_diagonal_measure,
                                               &convex->diagonal};

    drove_vector_scale(&objective->crew, &objective->space, 1, convex->gradient, convex->direction);
    drove_lbfgs_direction(&convex->lbfgs, &objective->crew, &objective->space,
                          convex->now.uses_hessian ? &by_hessian : &by_diagonal, convex->direction);
    drove_centre_classes(convex, convex->direction);
}

static void proximal_newton_direction(struct convex *convex)
{
    drove_proximal_newton_direction(&convex->hessian, convex->weights, convex->gradient,
                                    convex->direction);
}

static void orthant_direction(struct convex *convex)
{
    const struct orthant_step step = {
        .diagonal = &convex->diagonal,
        .weights = convex->weights,
        .gradient = convex->gradient,
        .signs = convex->signs,
        .direction = convex->direction,
    };

    drove_orthant_direction(&step, &convex->lbfgs);
}

static const struct round_rules exact_rounds = {
    .shrinkage = 0.3, .easy_passes = 4, .most_passes = 50, .most_stiffness = 1e6};
static const struct round_rules rough_rounds = {
    .shrinkage = 0.7, .easy_passes = 4, .most_passes = 20, .most_stiffness = 1e3};

static const struct convex_method newton = {factor_hessian, quasi_newton_direction, &exact_rounds,
                                            20};
static const struct convex_method proximal_newton = {form_hessian, proximal_newton_direction,
                                                     &exact_rounds, 20};
static const struct convex_method quasi_newton = {refresh_preconditioner, quasi_newton_direction,
                                                  &rough_rounds, 100};
static const struct convex_method orthant_wise = {refresh_preconditioner, orthant_direction,
                                                  &rough_rounds, 100};

/* What a problem will use. */
struct choice {
    const struct convex_method *method;
    bool has_few_parameters;
    struct hessian_shape hessian; /* with no squares for none */
    size_t pairs;
};

static double hessian_bytes(const struct hessian_shape *shape)
{
    return (double)shape->squares * (double)shape->order * (double)shape->order * sizeof(double);
}

static size_t most_pairs(const struct convex_problem *problem)
{
    const double fitting = MOST_PAIRS_BYTES / (2 * sizeof(double) * parameters_of(problem));

    return clamp((size_t)fitting, FEWEST_PAIRS, MOST_PAIRS);
}

static struct choice choose(const struct convex_problem *problem)
{
    const bool has_l1 = problem->penalty.l1 > 0;
    const bool is_few = parameters_of(problem) <= MOST_FEW_PARAMETERS &&
                        drove_hessian_shape(problem, true).order <= MOST_HESSIAN_ORDER;
    struct choice choice = {
        .method = has_l1 ? &proximal_newton : &newton,
        .has_few_parameters = is_few,
        .hessian = drove_hessian_shape(problem, is_few),
    };
    const bool is_exact_and_cheap =
        choice.hessian.uses_all_rows && drove_hessian_cost(&choice.hessian) <= MOST_NEWTON_COST;

    /* At a kink the curvature changes too abruptly for old pairs to describe it. */
    if (is_few && (has_l1 || is_exact_and_cheap || problem->loss->expand == NULL)) {
        return choice;
    }

    choice.method = has_l1 ? &orthant_wise : &quasi_newton;
    choice.pairs = most_pairs(problem);
    if (has_l1 || choice.hessian.order > MOST_HESSIAN_ORDER ||
        hessian_bytes(&choice.hessian) > MOST_HESSIAN_BYTES) {
        choice.hessian = (struct hessian_shape){0};
    }
    return choice;
}

struct method_needs drove_method_needs(const struct convex_problem *problem)
{
    const struct choice choice = choose(problem);
    const double of_newton = choice.pairs == 0 ? drove_hessian_cost(&choice.hessian) : 0;

    return (struct method_needs){
        .pass_cost = plain_pass_cost(problem) + of_newton,
        .bytes = hessian_bytes(&choice.hessian) +
                 (double)(2 * choice.pairs + 3) * parameters_of(problem) * sizeof(double),
    };
}

void drove_choose_method(struct convex *convex, struct pool *pool)
{
    struct objective *objective = &convex->objective;
    const struct choice choice = choose(&objective->problem);

    convex->method = choice.method;
    convex->has_few_parameters = choice.has_few_parameters;
    convex->pass_cost = plain_pass_cost(&objective->problem);
    convex->diagonal.means = take_vector(&objective->space, pool);
    convex->diagonal.inverses = take_vector(&objective->space, pool);
    convex->lbfgs.capacity = choice.pairs;
    drove_lbfgs_take(&convex->lbfgs, &objective->space, choice.pairs, drove_wanted_pairs(convex),
                     pool);

    if (choice.hessian.squares > 0) {
        drove_hessian_take(&convex->hessian, objective, &choice.hessian, pool);
    }
    if (choice.method == &proximal_newton) {
        crew_needs(&objective->crew, 0, proximal_newton_scratch(&choice.hessian));
    }
    if (choice.method == &orthant_wise) {
        convex->signs = drove_pool_take(pool, objective->space.size, sizeof *convex->signs);
    }
}
