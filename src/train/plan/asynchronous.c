#include "train/plan/asynchronous.h"

#include <math.h>

#define SAMPLED_ROWS 256
#define MOST_LENGTH_SPREAD 1.1 /* E[s^2] / E[s]^2, of the rows' squared lengths s */

bool drove_check_asynchronous(const struct problem *problem, drove_error *error)
{
    const struct model_kind *kind = problem->model.settings.kind;

    return kind->project == NULL ||
           FAIL(error, DROVE_BAD_OPTION,
                "%s needs --mode sync: its components are made orthonormal between steps",
                kind->name);
}

static bool rows_are_alike(const struct view *view, const struct ranks *ranks)
{
    const size_t sampled = smaller(view->count, SAMPLED_ROWS);
    double moments[3] = {(double)sampled, 0, 0};

    for (size_t i = 0; i < sampled; i++) {
        const size_t row = view_sample(view, i, sampled);
        const struct sparse_row entries = stored_row(&view->data->rows, row);
        double square = 0;

        for (size_t entry = 0; entry < entries.count; entry++) {
            square += view_weight(view, row) * pow(entries.values[entry], 2);
        }
        moments[1] += square;
        moments[2] += square * square;
    }
    sum_over_ranks(ranks, moments, COUNT_OF(moments), SUM_DOUBLES);
    return moments[0] * moments[2] <= MOST_LENGTH_SPREAD * moments[1] * moments[1];
}

/* Racing on very wide rows is bound by the cache, so a step with no optimiser state is twice as
 * fast. Where the rows are of one length, as normalised text is, it also learns as well. */
static bool favours_plain_descent(const struct problem *problem, const struct ranks *ranks)
{
    const struct train_settings *given = &problem->settings;
    const struct model *model = &problem->model;
    const struct view *view = &problem->training;

    return given->steps.batch <= 1 && isnan(given->steps.rate) && given->objective.l1 == 0 &&
           model->settings.kind->row_step != NULL && model->outputs == 1 &&
           has_embedding(model, view) && problem->scaling.scale == NULL &&
           model->widths[0] > problem->profile.rows && rows_are_alike(view, ranks);
}

void drove_recipe_for_replicas(const struct problem *problem, const struct ranks *ranks,
                               struct recipe *recipe)
{
    (void)problem;
    (void)ranks;
    recipe->batch = recipe->worker_batch;
}

void drove_recipe_for_shared_weights(const struct problem *problem, const struct ranks *ranks,
                                     struct recipe *recipe)
{
    recipe->batch = recipe->worker_batch;
    if (favours_plain_descent(problem, ranks)) {
        recipe->optimizer = "sgd";
    }
}

/* Only an adaptive optimiser stays stable at a higher rate. */
void drove_make_up_for_averaging(struct plan *plan, size_t workers, bool averages_all)
{
    struct step_settings *steps = &plan->settings.steps;
    const struct model_kind *kind = plan->model->settings.kind;
    const struct rate_query query = {
        .profile = &plan->problem->profile,
        .optimizer = steps->optimizer,
        .averages_all = averages_all,
    };

    if (plan->problem->rate_is_chosen && steps->optimizer->find_divisors != NULL &&
        kind->averaging_gain != NULL) {
        steps->rate *= kind->averaging_gain((double)workers, &query);
    }
}
