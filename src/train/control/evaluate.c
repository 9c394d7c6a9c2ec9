#include "train/control/evaluate.h"

#include "base/clock.h"
#include "models/score.h"

#include <math.h>
#include <string.h>

/* Workers share the rows by the block, since a caller's model rounds each call's sum. */
#define BLOCK_ROWS 384
#define MOST_BLOCK_SCORES ((size_t)1 << 20)

#define SHORT_SECONDS 0.1

struct scorer {
    struct model model;
    const struct view *view;
    const struct kernels *kernels;
    float *outputs; /* a block's scores, or a caller's gradient */
    float losses[BLOCK_ROWS];
    struct scores *scores;
    const struct interruption *interruption; /* NULL to finish in any case */
    double started;
};

static bool gives_only_gradients(const struct model *model)
{
    return model->settings.kind->sum_gradient != NULL;
}

static void score_by_gradient(struct scorer *scorer, struct range block)
{
    const struct model *model = &scorer->model;
    uint32_t rows[BLOCK_ROWS];

    for (size_t i = 0; i < block.count; i++) {
        rows[i] = view_row(scorer->view, block.first + i);
    }
    memset(scorer->outputs, 0, scorer->model.size * sizeof(float));
    exact_sum_add_double(&scorer->scores->losses,
                         model->settings.kind->sum_gradient(model, model->parameters, rows,
                                                            block.count, scorer->outputs));
    exact_sum_add(&scorer->scores->weights, (float)block.count);
}

static void add_row(struct scorer *scorer, size_t row, const float *outputs, float loss)
{
    const struct view *view = scorer->view;
    const enum task task =
        scorer->model.settings.kind->task == TASK_NONE ? TASK_NONE : view->data->schema.task;
    const float *own_weights = view->data->rows.weights;
    const float own_weight = own_weights != NULL ? own_weights[row] * view->weight_factor : 1;
    struct scores *scores = scorer->scores;

    exact_sum_add(&scores->own_weights, own_weight);
    if (task == TASK_REGRESS) {
        const float miss = (float)value_for(scorer->model.loss, *outputs) - view_target(view, row);

        exact_sum_add(&scores->metric, own_weight * miss * miss);
    } else if (task == TASK_CLASSIFY && view_target(view, row) == UNSEEN_CLASS) {
        return;
    } else if (task == TASK_CLASSIFY) {
        const size_t best = drove_best_class(outputs, scorer->model.outputs);

        exact_sum_add(&scores->metric, (float)best == view_target(view, row) ? own_weight : 0.0F);
    }
    exact_sum_add(&scores->losses, loss);
    exact_sum_add(&scores->weights, view_weight(view, row));
}

static bool score_block(struct scorer *scorer, struct range block, drove_error *error)
{
    if (gives_only_gradients(&scorer->model)) {
        score_by_gradient(scorer, block);
        return true;
    }

    if (!drove_score(&scorer->model, scorer->view, scorer->kernels, block, scorer->outputs,
                     scorer->losses, error)) {
        return false;
    }
    for (size_t i = 0; i < block.count; i++) {
        add_row(scorer, view_row(scorer->view, block.first + i),
                scorer->outputs + i * scorer->model.outputs, scorer->losses[i]);
    }
    return true;
}

static size_t block_rows(const struct model *model)
{
    return clamp(MOST_BLOCK_SCORES / larger(model->outputs, 1), 1, BLOCK_ROWS);
}

static size_t block_outputs(const struct model *model)
{
    return gives_only_gradients(model) ? model->size : block_rows(model) * model->outputs;
}

size_t drove_evaluation_bytes(const struct problem *problem, size_t members)
{
    const struct model *model = &problem->model;
    const size_t rows = larger(problem->training.count, problem->validation.count);
    const size_t scorers = smaller(members, divide_up(rows, block_rows(model)));

    return scorers *
           (block_outputs(model) * sizeof(float) + drove_scoring_bytes(model, &problem->training));
}

/* A short evaluation is worth finishing, so that the checkpoint is of a whole epoch. */
static bool must_break_off(const struct scorer *scorer)
{
    return scorer->interruption != NULL && scorer->interruption->is_requested &&
           seconds_now() - scorer->started > SHORT_SECONDS;
}

static void score_share(struct scorer *scorer, const struct member *member, drove_error *error)
{
    const struct model *model = &scorer->model;
    const size_t rows = block_rows(model);
    const size_t count = scorer->view->count;
    const struct range blocks = share_of(divide_up(count, rows), member->index, member->count);

    scorer->outputs = drove_allocate(block_outputs(model), sizeof(float), error);
    for (size_t i = blocks.first; scorer->outputs != NULL && i < blocks.first + blocks.count; i++) {
        if (must_break_off(scorer)) {
            scorer->scores->broken_off = 1;
            break;
        }
        if (!score_block(scorer, (struct range){i * rows, smaller(rows, count - i * rows)},
                         error)) {
            break;
        }
    }
    free(scorer->outputs);
}

static struct evaluation sum_up(struct control *control, size_t members)
{
    const enum task task = control->plan.problem->training.data->schema.task;
    struct scores all = {0};

    for (size_t i = 0; i < members; i++) {
        const struct scores *part = &control->scores[i];

        drove_exact_sum_merge(&all.losses, &part->losses);
        drove_exact_sum_merge(&all.weights, &part->weights);
        drove_exact_sum_merge(&all.metric, &part->metric);
        drove_exact_sum_merge(&all.own_weights, &part->own_weights);
        all.broken_off += part->broken_off;
    }
    sum_over_ranks(control->job->ranks, &all, sizeof all / sizeof(int64_t), SUM_INT64S);
    if (all.broken_off > 0) {
        control->halt = HALT_INTERRUPTED;
        control->review = REVIEW_BROKEN_OFF;
    }

    const double weight = drove_exact_sum_value(&all.weights);
    const double mean_metric =
        drove_exact_sum_value(&all.metric) / drove_exact_sum_value(&all.own_weights);
    struct evaluation evaluation = {
        .loss = weight > 0 ? drove_exact_sum_value(&all.losses) / weight : 0,
        .score = NAN,
    };

    if (control->plan.model->settings.kind->task != TASK_NONE) {
        evaluation.score = task == TASK_REGRESS
                               ? sqrt(mean_metric) * control->plan.problem->scaling.target_scale
                               : mean_metric;
    }
    return evaluation;
}

struct evaluation drove_evaluate(struct control *control, struct worker *worker,
                                 const struct view *view, const float *weights)
{
    struct evaluation evaluation = {NAN, NAN};
    struct scorer scorer = {
        .model = *control->plan.model,
        .view = view,
        .kernels = control->plan.kernels,
        .scores = &control->scores[worker->member->index],
        .interruption = control->review != REVIEW_NONE ? control->job->interruption : NULL,
        .started = seconds_now(),
    };

    scorer.model.parameters = (float *)weights;
    *scorer.scores = (struct scores){0};
    score_share(&scorer, worker->member, &worker->error);

    drove_team_wait(worker->member);
    if (leads(worker)) {
        evaluation = sum_up(control, worker->member->count);
    }
    drove_team_wait(worker->member);
    return evaluation;
}

double drove_objective(const struct problem *problem, double loss, const float *weights)
{
    const struct model *model = &problem->model;
    const struct model_kind *kind = model->settings.kind;

    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];
        const struct penalty penalty = penalty_of(problem, tensor);
        const float *values = weights + tensor->offset;

        if (kind->penalize_by_use != NULL && tensor->storage == STORAGE_EMBEDDING) {
            loss += kind->penalize_by_use(tensor, values, &penalty, &problem->profile);
        } else {
            loss += drove_penalize(penalty, values, tensor->rows * tensor->width);
        }
    }
    return loss * loss_unit(problem);
}

void drove_measure(struct control *control, struct worker *worker, const float *weights,
                   bool wants_objective)
{
    const struct problem *problem = control->plan.problem;
    struct evaluation training = {NAN, NAN};
    struct evaluation validation = {NAN, NAN};

    if (wants_objective) {
        training = drove_evaluate(control, worker, &problem->training, weights);
    }
    if (problem->validates) {
        validation = drove_evaluate(control, worker, &problem->validation, weights);
    }

    if (leads(worker)) {
        control->training_loss = training.loss;
        control->monitor.progress.objective =
            wants_objective ? drove_objective(problem, training.loss, weights) : NAN;
        control->monitor.progress.validation_loss = validation.loss * loss_unit(problem);
        control->monitor.progress.validation_score = validation.score;
    }
}
