/* Each try of the line search is a pass of the model over all rows, so the search is content with a
 * rough minimum, and nearly always takes the first step that it tries. With no bound to compare
 * with, the run ends when a window of passes has lowered the objective by less than the tolerance.
 */
#include "train/solve/general.h"

#include "train/solve/full_gradient.h"
#include "train/solve/lbfgs.h"
#include "train/solve/line_search.h"

#include <math.h>

#define FLATNESS 0.9
#define WINDOW 20
#define FEWEST_PAIRS ((size_t)5)
#define PAIRS_BYTES ((size_t)64 << 20)

#define SECONDS_PER_PRODUCT 0.06e-9 /* of a weight and a row, forwards and backwards */
#define SECONDS_PER_ROW 100e-9
#define BUDGET_SECONDS 60
#define LEAST_BUDGET ((size_t)300)
#define MOST_BUDGET ((size_t)10000)

struct general_scalars {
    struct standing standing;
    double window_objective; /* as the last window ended */
};

struct general {
    struct full_gradient full;
    struct lbfgs lbfgs;
    double *weights;
    double *gradient;
    double *direction;
    double *tried_gradient;
    struct full_value tried;
    struct general_scalars now;
};

/* A constraint, or a penalty that is charged by use, is beyond it. */
static bool suits(const struct model *model)
{
    return model->settings.kind->project == NULL && model->settings.kind->penalize_by_use == NULL;
}

static size_t count_pairs(const struct model *model)
{
    return clamp(PAIRS_BYTES / (2 * model->size * sizeof(double)), FEWEST_PAIRS, MOST_PAIRS);
}

static struct solve_needs needs(const struct solve_task *task)
{
    const double size = (double)task->model->size;
    const double seconds =
        (double)task->profile->rows * (SECONDS_PER_ROW + size * SECONDS_PER_PRODUCT);
    const size_t doubles = 4 + 2 * count_pairs(task->model);

    return (struct solve_needs){
        .pass_seconds = seconds,
        .most_passes = clamp((size_t)(BUDGET_SECONDS / seconds), LEAST_BUDGET, MOST_BUDGET),
        .bytes = size * (double)(doubles * sizeof(double) +
                                 (1 + drove_gradient_blocks(task)) * sizeof(float)),
    };
}

static void take(void *state, const struct solve_task *task, const struct crew *crew,
                 struct pool *pool)
{
    struct general *general = state;
    const struct space *space = &general->full.space;

    *general = (struct general){0};
    drove_full_gradient_take(&general->full, task, crew, pool);
    drove_lbfgs_take(&general->lbfgs, space, count_pairs(task->model), FEWEST_PAIRS, pool);
    general->weights = take_vector(space, pool);
    general->gradient = take_vector(space, pool);
    general->direction = take_vector(space, pool);
    general->tried_gradient = take_vector(space, pool);
}

static void join(void *state, const struct member *member, drove_error *error)
{
    struct general *general = state;

    drove_crew_join(&general->full.crew, member);
    general->full.error = error;
}

static double dot(struct general *general, const double *a, const double *b)
{
    return drove_vector_dot(&general->full.crew, &general->full.space, a, b);
}

static void arrive(struct general *general, struct full_value value)
{
    struct standing *standing = &general->now.standing;

    standing->loss = value.loss;
    standing->objective = value.objective;
    standing->gradient_norm = sqrt(dot(general, general->gradient, general->gradient));
}

static void start(void *state, const float *parameters)
{
    struct general *general = state;
    struct full_gradient *full = &general->full;
    const struct range own = drove_crew_part(&full->crew, &full->space.blocks);

    for (size_t i = own.first; i < range_end(own); i++) {
        general->weights[i] = parameters[i];
    }
    lbfgs_forget(&general->lbfgs);
    general->now.standing = (struct standing){.gap = NAN, .distance = NAN};
    arrive(general, drove_full_gradient(full, general->weights, 0, NULL, general->gradient));
    general->now.window_objective = general->now.standing.objective;
}

static void resume(void *state)
{
    struct general *general = state;

    lbfgs_mend(&general->lbfgs);
}

/* The first guess at the Hessian is the identity. */
static void leave_as_it_is(void *context, double *vector)
{
    (void)context;
    (void)vector;
}

static double squared_norm(void *context, const double *vector)
{
    return dot(context, vector, vector);
}

static struct line_point try_step(void *context, double step)
{
    struct general *general = context;

    general->tried = drove_full_gradient(&general->full, general->weights, step, general->direction,
                                         general->tried_gradient);
    return (struct line_point){step, general->tried.objective,
                               dot(general, general->tried_gradient, general->direction)};
}

/* Without pairs the direction has no scale, and the first try is at most of length 1. */
static double search(struct general *general)
{
    struct crew *crew = &general->full.crew;
    const struct space *space = &general->full.space;
    const struct standing *standing = &general->now.standing;
    const struct preconditioner identity = {leave_as_it_is, squared_norm, general};

    drove_vector_scale(crew, space, 1, general->gradient, general->direction);
    drove_lbfgs_direction(&general->lbfgs, crew, space, &identity, general->direction);

    const struct line line = {
        .evaluate = try_step,
        .context = general,
        .origin = {0, standing->objective, dot(general, general->gradient, general->direction)},
        .first_step = general->lbfgs.ring.count > 0 ? 1 : fmin(1 / standing->gradient_norm, 1),
        .longest_step = INFINITY,
        .flatness = FLATNESS,
        .most_tries = 20,
    };

    return line.origin.slope < 0 ? drove_search_line(&line).step : 0;
}

static void move(struct general *general, double step)
{
    struct crew *crew = &general->full.crew;
    const struct space *space = &general->full.space;

    drove_vector_add(crew, space, general->weights, step, general->direction, general->weights);
    drove_lbfgs_begin_pair(&general->lbfgs, crew, space, step, general->direction,
                           general->gradient);
    drove_vector_scale(crew, space, 1, general->tried_gradient, general->gradient);
    drove_lbfgs_end_pair(&general->lbfgs, crew, space, general->gradient);
    arrive(general, general->tried);
}

static void pass(void *state)
{
    struct general *general = state;
    struct standing *standing = &general->now.standing;

    standing->step = search(general);
    standing->passes++;
    if (standing->step > 0) {
        move(general, standing->step);
    } else if (general->lbfgs.ring.count > 0) {
        lbfgs_forget(&general->lbfgs);
    } else {
        /* Not even the gradient leads down: this is a minimum, as far as floats can tell. */
        standing->ending = SOLVE_CONVERGED;
    }

    if (standing->passes % WINDOW == 0) {
        standing->distance =
            (general->now.window_objective - standing->objective) / fabs(standing->objective);
        general->now.window_objective = standing->objective;
    }
    if (standing->distance <= general->full.task->tolerance) {
        standing->ending = SOLVE_CONVERGED;
    }
}

static struct standing standing(const void *state)
{
    const struct general *general = state;

    return general->now.standing;
}

static void write_weights(void *state, float *parameters)
{
    const struct general *general = state;
    const struct range own = drove_crew_part(&general->full.crew, &general->full.space.blocks);

    for (size_t i = own.first; i < range_end(own); i++) {
        parameters[i] = (float)general->weights[i];
    }
    crew_wait(&general->full.crew);
}

static struct saved_array saved_array(void *state, size_t index)
{
    struct general *general = state;
    const size_t vector = general->full.space.size * sizeof(double);
    const struct saved_array arrays[] = {
        {&general->now, sizeof general->now, false},
        {general->weights, vector, false},
        {general->gradient, vector, false},
    };

    return index < COUNT_OF(arrays) ? arrays[index]
                                    : drove_lbfgs_saved_array(&general->lbfgs, &general->full.space,
                                                              index - COUNT_OF(arrays));
}

const struct solver drove_general_solver = {
    .state_size = sizeof(struct general),
    .suits = suits,
    .needs = needs,
    .take = take,
    .join = join,
    .start = start,
    .resume = resume,
    .pass = pass,
    .standing = standing,
    .write = write_weights,
    .saved_array = saved_array,
};
