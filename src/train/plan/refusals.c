#include "train/plan/refusals.h"

#include "train/modes/mode.h"
#include "train/options/of_modes.h"
#include "train/sampling/sampling.h"

#include <math.h>
#include <string.h>

struct rule {
    bool is_broken;
    const char *message;
};

static bool enforce(const struct rule *rules, size_t count, drove_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (rules[i].is_broken) {
            return FAIL(error, DROVE_BAD_OPTION, "%s", rules[i].message);
        }
    }
    return true;
}

static bool check_constrained(const struct train_settings *given, drove_error *error)
{
    const struct rule rules[] = {
        {given->objective.l2 > 0 || given->objective.l1 > 0 || given->steps.weight_decay > 0,
         "pca takes no --l2, --l1 or --weight-decay: its components have length 1"},
        {given->steps.average,
         "pca takes no --average: a mean of orthonormal components is not orthonormal"},
    };

    return enforce(rules, COUNT_OF(rules), error);
}

static bool differ(const struct layer_widths *a, const struct layer_widths *b)
{
    return a->count != b->count || memcmp(a->widths, b->widths, a->count * sizeof *a->widths) != 0;
}

static bool check_warm_start(const struct model_settings *given, const struct model *model,
                             drove_error *error)
{
    const struct model_settings *start = &model->settings;
    const struct model_kind *kind = NULL;

    if (!drove_kind_asked(given, &kind, error)) {
        return false;
    }

    const struct rule rules[] = {
        {kind != NULL && kind != start->kind,
         "--model differs from the model that training starts from"},
        {given->hidden.count > 0 && differ(&given->hidden, &start->hidden),
         "--hidden differs from the model that training starts from"},
        {given->activation != 0 && given->activation != start->activation,
         "--activation differs from the model that training starts from"},
        {given->batch_norm,
         "--batch-norm cannot start from a saved model, which has no statistics to go on with"},
        {given->loss != NULL &&
             (model->loss == NULL || strcmp(given->loss->name, model->loss->name) != 0),
         "--loss differs from the model that training starts from"},
        {given->quantile > 0 && given->quantile != start->quantile,
         "--quantile differs from the model that training starts from"},
        {given->rank > 0 && given->rank != start->rank,
         "--rank differs from the model that training starts from"},
    };

    return enforce(rules, COUNT_OF(rules), error);
}

static bool check_any(const struct problem *problem, const struct train_settings *given,
                      drove_error *error)
{
    const struct step_settings *steps = &given->steps;
    const struct parallel_settings *parallel = &given->parallel;
    const struct rule rules[] = {
        {given->model.rank > 0 && given->model.kind == NULL && problem->model.settings.rank == 0,
         "--rank needs --model pca, or --model mf for rows of user, item and rating"},
        {given->stop.patience > 0 && !problem->validates,
         "--patience needs something to watch: give --validate or --holdout"},
        {given->objective.balance_classes && problem->training.data->schema.task != TASK_CLASSIFY,
         "--class-weight needs classes, and this model is not fitted to any"},
        {steps->precondition && !problem->model.settings.kind->is_convex,
         "--precondition needs a linear model, whose Hessian's diagonal is known"},
        {steps->precondition && steps->optimizer != NULL && steps->optimizer->find_divisors != NULL,
         "--precondition needs sgd, momentum or nesterov: the others rescale the gradient already"},
        {parallel->elastic > 1, "--elastic is at most 1: a stronger pull would overshoot"},
    };

    return enforce(rules, COUNT_OF(rules), error);
}

static bool check_layers(const struct problem *problem, const struct train_settings *given,
                         drove_error *error)
{
    const struct model_settings *model = &given->model;
    const bool couples_rows = problem->model.couples_rows;
    const bool finishes =
        given->stop.tolerance > 0 || given->steps.optimizer == &drove_lbfgs_optimizer;
    const struct rule rules[] = {
        {(model->batch_norm || model->dropout > 0) && problem->model.settings.hidden.count == 0,
         "--batch-norm and --dropout need hidden layers: give --hidden or --model mlp"},
        {finishes && (model->batch_norm || model->dropout > 0 || given->steps.weight_decay > 0),
         "--batch-norm, --dropout and --weight-decay act on SGD's steps, and leave no fixed "
         "objective for --tolerance or --optimizer lbfgs"},
        {lowers_precision(given) && problem->model.settings.hidden.count == 0,
         "--precision bfloat16 needs hidden layers: give --hidden or --model mlp"},
        {lowers_precision(given) && given->steps.optimizer == &drove_lbfgs_optimizer,
         "--precision bfloat16 is for SGD's steps: --optimizer lbfgs needs float32's gradients"},
        {couples_rows && given->steps.batch == 1,
         "--batch-norm needs a --batch of at least 2: one row has no variance"},
        {couples_rows && given->parallel.reduction == REDUCE_CLAUSE &&
             !is_asynchronous(given->parallel.mode),
         "--batch-norm needs --reduce ordered: under a clause no worker sees the whole batch"},
    };

    return enforce(rules, COUNT_OF(rules), error);
}

static bool check_pool(const struct problem *problem, drove_error *error)
{
    const struct rule rules[] = {
        {problem->model.custom != NULL,
         "--sampling curriculum needs each row's loss, and a model of your own gives only sums"},
        {is_paged(&problem->training.data->rows),
         "--sampling curriculum draws from all over the data, so that must fit in memory"},
    };

    return enforce(rules, COUNT_OF(rules), error);
}

/* Labels in text are refused at their line as they are read. This finds those of other sources. */
static bool check_targets(const struct loss *loss, const struct view *view, drove_error *error)
{
    const struct dataset *data = view->data;

    if (loss == NULL || !loss->needs_counts || data == NULL) {
        return true;
    }
    if (data->schema.target_offset != 0) {
        return FAIL(error, DROVE_BAD_INPUT,
                    "these labels are kept less an offset; read or pack them with --loss %s",
                    loss->name);
    }
    for (size_t position = 0; position < view->count; position++) {
        const size_t row = view_row(view, position);

        if (!drove_check_target(loss, data->rows.targets[row], row, error)) {
            return false;
        }
    }
    return true;
}

static bool asks_other_scaling(enum scale_method given, const struct predictor *start)
{
    const char *used = drove_facts_find(&start->options, "scale");

    return given != SCALE_AUTO && (used == NULL || strcmp(used, drove_scale_words[given]) != 0);
}

static void warn_of_idle_options(const struct problem *problem, const struct job *job)
{
    const struct train_settings *given = &job->settings;
    const struct model_settings *made = &problem->model.settings;
    const struct optimizer *optimizer = given->steps.optimizer;
    const struct rule rules[] = {
        {given->model.hidden.count > 0 && made->hidden.count == 0, "--hidden is for --model mlp"},
        {given->model.activation != made->activation && job->start == NULL,
         "--activation is for --model mlp"},
        {given->model.rank > 0 && made->rank == 0, "--rank is for --model pca and mf"},
        {!isnan(given->steps.momentum) && optimizer != NULL && !optimizer->uses_momentum,
         "--momentum is for momentum, nesterov, adam and nadam"},
        {problem->training.data->rows.difficulties != NULL &&
             given->steps.sampling->pool_share == NULL,
         "--difficulty is for --sampling curriculum"},
        {job->start != NULL && asks_other_scaling(given->objective.scale, job->start),
         "--scale gives way to the scaling of the model that training starts from"},
    };

    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].is_broken) {
            drove_warn(&job->warnings, "%s, and has no effect here", rules[i].message);
        }
    }
}

bool drove_check_combinations(const struct problem *problem, const struct job *job,
                              drove_error *error)
{
    const struct train_settings *given = &job->settings;
    const struct model_settings *made = &problem->model.settings;
    const struct mode *mode = given->parallel.mode;

    if (!check_any(problem, given, error) || !check_layers(problem, given, error) ||
        (given->steps.sampling->pool_share != NULL &&
         !ranks_agree(job->ranks, check_pool(problem, error), error)) ||
        (mode->check != NULL && !mode->check(problem, error)) ||
        (made->kind->project != NULL && !check_constrained(given, error)) ||
        (job->start != NULL && !check_warm_start(&given->model, &problem->model, error))) {
        return false;
    }
    if (!ranks_agree(job->ranks,
                     check_targets(problem->model.loss, &problem->training, error) &&
                         check_targets(problem->model.loss, &problem->validation, error),
                     error)) {
        return false;
    }
    warn_of_idle_options(problem, job);
    drove_warn_of_other_modes_options(job);
    return true;
}
