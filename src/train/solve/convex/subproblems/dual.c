/* An SVM that can separate its rows has most of them exactly at the kink and a tiny objective, and
 * L-BFGS crawls. But the dual has only one variable a row: u, its weight times a slope between the
 * kink's two. With K the Gram matrix and w = -X'u / l2, each output has
 *
 *     minimise u'K u / (2 l2) + sum of u[i] kink[i]          where the sum of u is zero
 *
 * A rounded kink, such as the squared hinge, adds to K's diagonal.
 *
 * On rows that overlap it is the dual that crawls, and nobody knows beforehand which will. So the
 * two take turns: an attempt may cost what all passes so far have, and takes its memory only then.
 * The proof, and any passes that are still needed, start from its weights and multipliers. */
#include "train/solve/convex/subproblems/dual.h"

#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/gram.h"
#include "train/solve/convex/multipliers.h"
#include "train/solve/convex/subproblems/smo.h"

#define MOST_ROWS 4096

#define STEP_COST 120 /* of SMO for each row, in the unit of drove_matrix_cost */
#define FEWEST_STEPS_PER_ROW 12
#define ATTEMPT_GROWTH 4 /* of the number of passes, from one attempt to the next */
#define LATEST_SHARE 0.9 /* of the budget of passes, after which nothing is lost by trying */
#define TOLERANCE_SHARE 0.01

enum {
    LOWER,
    UPPER,
    RIDGE,
    GRADIENTS,
    DIAGONAL,
    ARRAYS_OF_A_MEMBER
};

struct dual {
    struct pool pool; /* of an attempt */
    drove_error refusal;

    struct gram gram;
    double *targets;    /* [all rows] */
    double *solutions;  /* [outputs x all rows] */
    double *intercepts; /* [outputs] */
    double *rooms;      /* [workers x ARRAYS_OF_A_MEMBER x all rows] */
};

/* Alike on every rank, and known before the L2 penalty is chosen. Few parameters get Newton steps,
 * which need no help. */
static bool suits(const struct convex_problem *problem)
{
    return problem->loss->kink != NULL && parameters_of(problem) > MOST_FEW_PARAMETERS &&
           problem->penalty.l1 == 0 && problem->penalty.precisions == NULL &&
           problem->profile->rows <= MOST_ROWS;
}

double drove_dual_bytes(const struct convex_problem *problem)
{
    return suits(problem)
               ? drove_optional_bytes(problem, drove_gram_bytes(problem->view, problem->profile))
               : 0;
}

static double cost_of_a_step_per_row(const struct convex_problem *problem)
{
    const double rows = (double)problem->profile->rows;

    return STEP_COST * rows * rows * (double)problem->outputs;
}

/* In passes. */
static size_t first_attempt(const struct convex *convex)
{
    const double cost = drove_gram_cost(&convex->objective.matrix) +
                        FEWEST_STEPS_PER_ROW * cost_of_a_step_per_row(&convex->objective.problem);
    const double latest = LATEST_SHARE * (double)drove_pass_budget(convex->pass_cost);

    return (size_t)fmin(1 + cost / convex->pass_cost, latest);
}

void drove_dual_take(struct convex *convex, struct pool *pool)
{
    const struct convex_problem *problem = &convex->objective.problem;

    if (suits(problem) && problem->penalty.l2 > 0) {
        convex->dual = drove_pool_take_zeroed(pool, 1, sizeof *convex->dual);
    }
}

static bool is_due(const struct convex *convex)
{
    size_t attempt = first_attempt(convex);

    while (attempt < convex->now.standing.passes) {
        attempt *= ATTEMPT_GROWTH;
    }
    return attempt == convex->now.standing.passes;
}

static size_t affordable_steps(const struct convex *convex)
{
    const struct convex_problem *problem = &convex->objective.problem;
    const double spent = (double)convex->now.standing.passes * convex->pass_cost;
    const double per_row = fmax(spent / cost_of_a_step_per_row(problem), FEWEST_STEPS_PER_ROW);

    return (size_t)(per_row * (double)problem->profile->rows);
}

static bool take_memory(struct dual *dual, const struct objective *objective)
{
    const size_t row_bytes = objective->problem.profile->rows * sizeof(double);
    struct pool *pool = &dual->pool;

    if (drove_dual_bytes(&objective->problem) == 0) {
        return false;
    }
    pool->error = &dual->refusal;
    drove_gram_take(&dual->gram, &objective->matrix, &objective->crew, pool);
    dual->targets = drove_pool_take(pool, 1, row_bytes);
    dual->solutions = drove_pool_take(pool, objective->problem.outputs, row_bytes);
    dual->intercepts = drove_pool_take(pool, objective->problem.outputs, sizeof(double));
    dual->rooms = drove_pool_take(pool, objective->crew.workers * ARRAYS_OF_A_MEMBER, row_bytes);
    return !pool->failed;
}

static void gather_targets(const struct convex *convex)
{
    const struct objective *objective = &convex->objective;
    const struct range own = drove_crew_part(&objective->crew, &objective->matrix.rows);

    for (size_t i = own.first; i < range_end(own); i++) {
        convex->moves[i] = objective->targets[i];
    }
    drove_gram_gather(&convex->dual->gram, &objective->crew, convex->moves, convex->dual->targets);
}

static void solve_output(const struct convex *convex, size_t output)
{
    const struct dual *dual = convex->dual;
    const struct objective *objective = &convex->objective;
    const struct convex_problem *whole = &objective->problem;
    const struct comparison how = {NULL, whole->outputs, whole->quantile};
    const size_t rows = dual->gram.order;
    double *room = dual->rooms + objective->crew.member->index * ARRAYS_OF_A_MEMBER * rows;
    const struct box_problem problem = {
        .order = rows,
        .products = dual->gram.products,
        .ridge = room + RIDGE * rows,
        .l2 = whole->penalty.l2,
        .lower = room + LOWER * rows,
        .upper = room + UPPER * rows,
        .tolerance = TOLERANCE_SHARE * whole->tolerance,
        .most_steps = affordable_steps(convex),
        .gradients = room + GRADIENTS * rows,
        .diagonal = room + DIAGONAL * rows,
        .solution = dual->solutions + output * rows,
    };

    for (size_t i = 0; i < rows; i++) {
        const struct kink kink = whole->loss->kink(&how, output, (float)dual->targets[i]);
        const double weight = dual->gram.row_weights[i];

        room[LOWER * rows + i] = weight > 0 ? weight * kink.left_slope : 0;
        room[UPPER * rows + i] = weight > 0 ? weight * kink.right_slope : 0;
        room[RIDGE * rows + i] = weight > 0 ? problem.l2 * kink.rounding / weight : 0;
        room[GRADIENTS * rows + i] = kink.at;
    }

    const double score_of_mean = drove_smo_solve(&problem);
    const double pull_of_mean =
        drove_doubles_dot(isa_of(objective), rows, dual->gram.with_mean, problem.solution);

    dual->intercepts[output] = score_of_mean + pull_of_mean / problem.l2;
}

/* Every rank solves for all rows. */
static void solve(struct convex *convex)
{
    const struct objective *objective = &convex->objective;
    const struct range own = crew_share(&objective->crew, objective->problem.outputs);

    drove_gram_form(&convex->dual->gram, objective->crew.member, objective->row_weights);
    gather_targets(convex);
    for (size_t output = own.first; output < range_end(own); output++) {
        solve_output(convex, output);
    }
    crew_wait(&objective->crew);
}

static void take_as_slopes(const struct dual *dual, const struct objective *objective)
{
    const struct range own = drove_crew_part(&objective->crew, &objective->matrix.rows);
    const size_t outputs = objective->problem.outputs;

    for (size_t k = 0; k < outputs; k++) {
        const double *solution = dual->solutions + k * dual->gram.order + dual->gram.first;

        for (size_t i = own.first; i < range_end(own); i++) {
            objective->slopes[i * outputs + k] = solution[i];
        }
    }
}

/* Leaves them in `direction`. */
static void find_weights(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    const struct column_sums sums = {.by_row = objective->slopes, .sums = convex->direction};

    take_as_slopes(convex->dual, objective);
    drove_matrix_sum_columns(&objective->matrix, &objective->crew, &sums);
    drove_vector_scale(&objective->crew, &objective->space, -1 / objective->problem.penalty.l2,
                       convex->direction, convex->direction);
    for (size_t k = 0; owns_intercept(objective) && k < objective->problem.outputs; k++) {
        convex->direction[objective->intercept + k] = convex->dual->intercepts[k];
    }
}

/* An attempt that ran out of steps can be far from the solution. */
static bool go_to_solution(struct convex *convex)
{
    struct objective *objective = &convex->objective;
    struct convex_scalars *now = &convex->now;

    find_weights(convex);
    if (!drove_convex_jump(convex, now->standing.objective * (1 + objective->problem.tolerance))) {
        return false;
    }
    if (has_kink(convex)) {
        take_as_slopes(convex->dual, objective);
        drove_update_multipliers(objective);
        now->risk = drove_risk(objective, &(struct score_line){.scores = convex->scores});
    }
    drove_convex_gradient(convex);

    lbfgs_forget(&convex->lbfgs);
    now->round_start = now->next_refresh = now->standing.passes + 1;
    now->standing.step = 1;
    return true;
}

bool drove_dual_pass(struct convex *convex)
{
    struct dual *dual = convex->dual;
    struct crew *crew = &convex->objective.crew;
    bool has_moved = false;

    if (dual == NULL || !is_due(convex)) {
        return false;
    }
    if (drove_crew_agree(crew, crew_leads(crew) && take_memory(dual, &convex->objective))) {
        solve(convex);
        has_moved = go_to_solution(convex);
    }

    crew_wait(crew);
    if (crew_leads(crew)) {
        drove_pool_free(&dual->pool);
    }
    if (has_moved) {
        drove_end_convex_pass(convex);
    }
    return has_moved;
}
