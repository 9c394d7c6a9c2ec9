/* L1 leaves most weights of wide data at zero, and a pass wastes its time on their columns. So the
 * problem is solved on a copy of a working set of features: those that have a weight, and those
 * whose gradient comes near enough to l1 that they may get one (Fan and others 2008; Johnson and
 * Guestrin 2015). The way to that solution is the direction of a pass over all the features, whose
 * gradient then shows which were missing.
 *
 * Nothing is kept from one pass to the next, and the proof knows nothing of the set. */
#include "train/solve/convex/subproblems/working_set.h"

#include "train/solve/algebra/submatrix.h"

#include <string.h>

#define FEATURES_PER_SELECTED ((size_t)16)

/* With fewer the small problem would take Newton steps, which cost more than they save. */
#define FEWEST_SELECTED MOST_FEW_PARAMETERS

#define LEAST_PULL 0.7 /* a feature's gradient over l1, for a place in the set */
#define PULL_GROWTH 1.25

#define ROUGH_SHARE 0.3 /* of the whole problem's gap */
#define MOST_SMALL_PASSES 60

/* After so many, plain passes take over: each set starts L-BFGS afresh, and a hard problem needs
 * its pairs. */
#define MOST_SETS 16

struct working_set {
    struct convex small;         /* members copy it */
    struct convex_method method; /* the fallback, but for its directions */
    const struct convex_method *fallback;
    struct submatrix *submatrix;
    double *pulls; /* [features]: the steepest gradient over l1, or infinity with a weight */
};

static size_t capacity_of(const struct convex *convex)
{
    const struct matrix *matrix = &convex->objective.matrix;
    const size_t entries = matrix->profile->entries / rank_count(convex->objective.crew.ranks);

    return smaller(drove_matrix_narrow_columns(entries), matrix->features / FEATURES_PER_SELECTED);
}

static bool suits(const struct convex_problem *problem)
{
    const struct dataset *data = problem->view->data;

    return problem->penalty.l1 > 0 && problem->penalty.precisions == NULL &&
           problem->loss->expand != NULL && data->rows.layout == LAYOUT_SPARSE &&
           data->schema.features > FEATURES_PER_SELECTED * FEWEST_SELECTED;
}

/* Alike on every rank. */
static bool pays(const struct convex *convex)
{
    return suits(&convex->objective.problem) && capacity_of(convex) > FEWEST_SELECTED;
}

/* The small problem's vectors are short, but it has more of them. */
double drove_working_set_bytes(const struct convex_problem *problem)
{
    return suits(problem) ? drove_optional_bytes(problem, drove_submatrix_bytes(problem->view) +
                                                              drove_convex_bytes(problem) / 2)
                          : 0;
}

static struct range features_in(const struct objective *objective, struct range block)
{
    const size_t outputs = objective->problem.outputs;
    const size_t first = smaller(block.first, objective->intercept) / outputs;

    return (struct range){first, features_end(objective, block) / outputs - first};
}

static void find_pulls(const struct convex *convex)
{
    const struct objective *objective = &convex->objective;
    const struct range own = features_in(objective, own_weights(objective));
    const size_t outputs = objective->problem.outputs;
    const double inverse_l1 = 1 / objective->problem.penalty.l1;
    const double *of_intercept = convex->gradient + objective->intercept;

    for (size_t feature = own.first; feature < range_end(own); feature++) {
        double steepest = 0;

        for (size_t k = 0, j = feature * outputs; k < outputs; k++, j++) {
            const double centred =
                convex->gradient[j] - convex->diagonal.means[j] * of_intercept[k];
            const double slope = convex->weights[j] != 0 ? INFINITY : fabs(centred);

            steepest = slope > steepest ? slope : steepest;
        }
        convex->working_set->pulls[feature] = steepest * inverse_l1;
    }
}

struct census {
    const struct convex *convex;
    double least_pull;
};

static void count_block(const void *context, struct range block, double *sum)
{
    const struct census *census = context;
    const struct range features = features_in(&census->convex->objective, block);
    const double *pulls = census->convex->working_set->pulls;
    size_t count = 0;

    for (size_t j = features.first; j < range_end(features); j++) {
        count += pulls[j] >= census->least_pull;
    }
    *sum = (double)count;
}

static size_t count_pulling(struct convex *convex, double least_pull)
{
    double count = 0;

    drove_crew_sum(&convex->objective.crew, &convex->objective.space.blocks, count_block,
                   &(struct census){convex, least_pull}, 1, &count);
    return (size_t)count;
}

/* Returns NaN where no set would help: if the features that have a weight leave too little room, or
 * if so many others pull alike, as repeated columns do, that the room stays nearly empty. */
static double find_least_pull(struct convex *convex)
{
    const size_t capacity = capacity_of(convex);

    find_pulls(convex);

    const size_t support = count_pulling(convex, INFINITY);

    if (support > capacity * 3 / 4) {
        return NAN;
    }

    double least_pull = LEAST_PULL;
    size_t count = count_pulling(convex, least_pull);

    while (count > capacity) {
        least_pull *= PULL_GROWTH;
        count = count_pulling(convex, least_pull);
    }
    return least_pull > 1 && count - support < (capacity - support) / 8 ? NAN : least_pull;
}

static void select_features(const struct convex *convex, double least_pull)
{
    const struct objective *objective = &convex->objective;
    const struct working_set *set = convex->working_set;
    const struct range own = features_in(objective, own_weights(objective));

    for (size_t j = own.first; j < range_end(own); j++) {
        set->submatrix->places[j] = set->pulls[j] >= least_pull ? 0 : NOT_SELECTED;
    }
    drove_submatrix_fill(set->submatrix, &objective->matrix, &objective->crew, own);
}

/* Where a weight of the whole problem is in the small one, or SIZE_MAX. */
static size_t small_index(const struct convex *convex, size_t feature)
{
    const struct working_set *set = convex->working_set;
    const size_t outputs = convex->objective.problem.outputs;

    if (feature == convex->objective.matrix.features) {
        return set->small.objective.intercept;
    }
    return set->submatrix->places[feature] != NOT_SELECTED
               ? set->submatrix->places[feature] * outputs
               : SIZE_MAX;
}

static void narrow_weights(const struct convex *convex, const struct convex *small)
{
    const size_t outputs = convex->objective.problem.outputs;
    const struct range own = own_weights(&convex->objective);

    drove_vector_clear(&small->objective.crew, &small->objective.space, small->direction);
    crew_wait(&small->objective.crew);
    for (size_t j = own.first, feature = j / outputs; j < range_end(own); j += outputs, feature++) {
        const size_t index = small_index(convex, feature);

        if (index != SIZE_MAX) {
            memcpy(small->direction + index, convex->weights + j, outputs * sizeof(double));
        }
    }
}

static void point_to_solution(const struct convex *convex, const struct convex *small)
{
    const size_t outputs = convex->objective.problem.outputs;
    const struct range own = own_weights(&convex->objective);

    crew_wait(&small->objective.crew);
    for (size_t j = own.first, feature = j / outputs; j < range_end(own); j += outputs, feature++) {
        const size_t index = small_index(convex, feature);

        for (size_t k = 0; k < outputs; k++) {
            convex->direction[j + k] =
                index != SIZE_MAX ? small->weights[index + k] - convex->weights[j + k] : 0;
        }
    }
}

/* A set that had no room for all who pull harder than l1 only serves to find a better one. */
static double wanted_gap(const struct convex *convex, double least_pull)
{
    const double final = convex->objective.problem.tolerance / 2;
    const double rough = ROUGH_SHARE * fmin(convex->now.standing.distance, 1);

    return least_pull > 1 ? fmax(rough, final) : final;
}

static void solve_small_problem(const struct convex *convex, double tolerance)
{
    struct convex small = convex->working_set->small;
    const struct standing *standing = &small.now.standing;

    small.objective.problem.tolerance = tolerance;
    drove_convex_join(&small, convex->objective.crew.member);
    narrow_weights(convex, &small);
    drove_convex_begin(&small, true);
    do {
        drove_convex_pass(&small);
    } while (standing->ending == SOLVE_GOES_ON && standing->passes < MOST_SMALL_PASSES);
    point_to_solution(convex, &small);
}

static void find_direction(struct convex *convex)
{
    const bool may_help = convex->now.standing.passes < MOST_SETS && convex->now.idle_passes == 0;
    const double least_pull = may_help ? find_least_pull(convex) : NAN;

    if (isnan(least_pull)) {
        convex->working_set->fallback->find_direction(convex);
        return;
    }
    select_features(convex, least_pull);
    solve_small_problem(convex, wanted_gap(convex, least_pull));
}

void drove_working_set_take(struct convex *convex, struct pool *pool)
{
    if (!pays(convex) || drove_working_set_bytes(&convex->objective.problem) == 0) {
        return;
    }

    struct objective *objective = &convex->objective;
    const struct crew crew = fresh_crew(&objective->crew);
    struct working_set *set = drove_pool_take(pool, 1, sizeof *set);
    struct submatrix *submatrix =
        drove_submatrix_take(&objective->matrix, capacity_of(convex), crew.workers, pool);
    struct convex_problem problem = objective->problem;

    if (pool->failed) {
        return;
    }
    problem.view = &submatrix->view;
    problem.profile = &submatrix->profile;
    problem.is_brief = true;
    drove_convex_take(&set->small, &problem, &crew, pool);
    set->fallback = convex->method;
    set->method = *convex->method;
    set->method.find_direction = find_direction;
    set->submatrix = submatrix;
    set->pulls = drove_pool_take(pool, objective->matrix.features, sizeof *set->pulls);
    convex->working_set = set;
}

void drove_working_set_join(struct convex *convex)
{
    if (pays(convex) && drove_crew_agree(&convex->objective.crew, convex->working_set != NULL)) {
        convex->method = &convex->working_set->method;
    }
}
