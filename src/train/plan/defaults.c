#include "train/plan/defaults.h"

#include "data/curvature.h"
#include "models/losses/loss.h"
#include "models/pass.h"
#include "models/recipe.h"
#include "train/modes/mode.h"
#include "train/plan/spread.h"

#include <math.h>

#define DEFAULT_MOMENTUM 0.9

/* A batch far larger than the recipe's gets more epochs, up to this many steps in all. */
#define FEWEST_STEPS 160

static const struct optimizer *choose_optimizer(const struct step_settings *steps,
                                                const struct recipe *recipe)
{
    const struct optimizer *usual =
        drove_optimizer_named(steps->precondition ? "sgd" : recipe->optimizer);

    return isnan(steps->momentum) || usual->uses_momentum ? usual
                                                          : drove_optimizer_named("momentum");
}

static void choose_steps(struct problem *problem, const struct recipe *recipe)
{
    struct train_settings *settings = &problem->settings;
    struct step_settings *steps = &settings->steps;
    const size_t rows = problem->profile.rows;

    if (steps->optimizer == NULL) {
        steps->optimizer = choose_optimizer(steps, recipe);
    }
    if (isnan(steps->momentum)) {
        steps->momentum = DEFAULT_MOMENTUM;
    }
    if (steps->schedule == NULL) {
        steps->schedule = drove_schedule_named(steps->average ? "constant" : "linear");
    }
    if (steps->batch == 0) {
        steps->batch = recipe->batch;
    }
    steps->batch = smaller(steps->batch, rows);

    if (settings->stop.epochs == 0) {
        settings->stop.epochs =
            larger(recipe->epochs, divide_up(FEWEST_STEPS, divide_up(rows, steps->batch)));
    }
}

/* With features times f and targets over s, a first-layer weight is w / (f s) and the loss is
 * divided by s^2, or as its units say. The penalties follow, so that the objective is still the one
 * that was asked for. A default penalty suits the scaled data, and is converted the other way to be
 * reported. Weight decay takes its place. */
static void choose_penalties(struct problem *problem, const struct recipe *recipe)
{
    struct objective_settings *objective = &problem->settings.objective;
    const double factor = problem->scaling.factor;
    const struct penalty_factors to_scaled = penalty_factors_of(problem);
    const double l1 = objective->l1 * to_scaled.l1;
    const bool is_given = !isnan(objective->l2);
    const double decay = problem->settings.steps.weight_decay;
    const double l2 = is_given ? objective->l2 * to_scaled.l2 : decay > 0 ? 0 : recipe->l2;

    problem->later_penalty = (struct penalty){(float)l2, (float)l1, (float)decay};
    problem->first_penalty.l2 = (float)(is_given ? l2 * factor * factor : l2);
    problem->first_penalty.l1 = (float)(l1 * factor);
    problem->first_penalty.decay = (float)decay;

    if (!is_given) {
        objective->l2 = (problem->model.layers == 1 ? l2 / (factor * factor) : l2) / to_scaled.l2;
    }
}

/* The diagonal of the Hessian where the loss bends most, for each weight of a linear model. */
static bool find_preconditioner(struct problem *problem, const struct ranks *ranks,
                                drove_error *error)
{
    const struct model *model = &problem->model;
    const struct tensor *weights = feature_tensor(model);
    float *diagonal = drove_pool_take(&problem->pool, weights->rows + 1, sizeof *diagonal);

    problem->curvature = drove_pool_take_zeroed(&problem->pool, model->size, sizeof(float));
    if (!ranks_agree(ranks, !problem->pool.failed, error) ||
        !drove_curvature_diagonal(&problem->training, ranks, diagonal, error)) {
        return false;
    }

    for (size_t j = 0; j <= weights->rows; j++) {
        const bool is_bias = j == weights->rows;
        float *row = problem->curvature + (is_bias ? 0 : weights->offset + j * weights->width);

        diagonal[j] *= (float)model->loss->curvature;
        diagonal[j] += is_bias ? 0 : problem->first_penalty.l2;
        diagonal[j] = diagonal[j] > 0 ? diagonal[j] : 1;
        for (size_t k = 0; k < weights->width; k++) {
            row[k] = diagonal[j];
        }
    }
    problem->diagonal = diagonal;
    return true;
}

bool drove_choose_rate(const struct problem *problem, const struct ranks *ranks, double *rate,
                       drove_error *error)
{
    const struct step_settings *steps = &problem->settings.steps;
    const struct rate_query query = {
        .model = &problem->model,
        .view = &problem->training,
        .profile = &problem->profile,
        .optimizer = steps->optimizer,
        .batch = steps->base_batch > 0 ? steps->base_batch : steps->batch,
        .l2 = problem->first_penalty.l2,
        .diagonal = problem->diagonal,
    };

    *rate = INFINITY;
    if (!ranks_agree(ranks,
                     problem->training.count == 0 ||
                         problem->model.settings.kind->choose_rate(&query, rate, error),
                     error)) {
        return false;
    }

    double negated = -*rate;

    sum_over_ranks(ranks, &negated, 1, LARGEST_OF_DOUBLES);
    *rate = -negated;
    return true;
}

bool drove_choose_defaults(struct problem *problem, const struct job *job, drove_error *error)
{
    struct train_settings *settings = &problem->settings;
    struct recipe recipe = settings->model.kind->recipe(&problem->model, &problem->profile);

    if (problem->takes_steps) {
        if (settings->parallel.mode->specialize != NULL) {
            settings->parallel.mode = settings->parallel.mode->specialize(problem, job);
        }
        if (settings->parallel.mode->adapt_recipe != NULL) {
            settings->parallel.mode->adapt_recipe(problem, job->ranks, &recipe);
        }
        problem->chunk_rows = recipe.chunk_rows;
        choose_steps(problem, &recipe);
    }
    if (problem->solver != NULL && settings->model.kind->is_convex &&
        has_one_factor(problem, job)) {
        recipe.l2 /=
            pow(drove_spread_correction(&problem->training, problem->profile.rows, job->ranks), 2);
    }
    choose_penalties(problem, &recipe);
    if (settings->parallel.kernels == NULL) {
        settings->parallel.kernels = drove_kernels_choose(NULL, error);
    }

    if (settings->steps.precondition && !find_preconditioner(problem, job->ranks, error)) {
        return false;
    }
    problem->rate_is_chosen = isnan(settings->steps.rate);
    return !problem->rate_is_chosen ||
           drove_choose_rate(problem, job->ranks, &settings->steps.rate, error);
}
