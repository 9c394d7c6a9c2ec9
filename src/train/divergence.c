#include "train/divergence.h"

#include "models/loss.h"
#include "train/defaults.h"

#include <math.h>
#include <string.h>

#define PROBE_ROWS 96
#define MOST_RETREATS 10
#define RETREAT_FACTOR 4

/* How many times the baseline a loss may be. The user's rate gets the benefit of the doubt until
 * the end, since a loss can rise far and come down again. */
#define GOOD_LOSS 1.05
#define OWN_EPOCH_LIMIT 4.0
#define OWN_RESULT_LIMIT 1.5
#define USER_EPOCH_LIMIT 1e6
#define USER_RESULT_LIMIT 10.0

void drove_choose_probe(struct run *run)
{
    const struct view *view = &run->problem->training;
    const size_t count = smaller(view->count, PROBE_ROWS);
    uint32_t *rows = drove_pool_take(&run->pool, count, sizeof *rows);

    for (size_t i = 0; rows != NULL && i < count; i++) {
        rows[i] = view_sample(view, i, count);
    }
    run->probe = *view;
    run->probe.subset = rows;
    run->probe.count = count;
    go_on_if(run, rows != NULL);
}

/* The weighted mean of the values to a power. It takes every row, as a sample could miss an outlier
 * that holds most of it. */
static double moment_of_values(const struct run *run, int power)
{
    const struct view *view = &run->problem->training;
    double sum = 0;

    for (size_t position = 0; position < view->count; position++) {
        const size_t row = view_row(view, position);
        const double target = view_target(view, row);

        sum += view_weight(view, row) * target * (power == 2 ? target : 1);
    }
    sum_over_ranks(run->ranks, &sum, 1, SUM_DOUBLES);
    return sum / (double)run->problem->profile.rows;
}

void drove_set_baseline(struct run *run)
{
    const struct schema *schema = &run->problem->training.data->schema;
    double baseline = run->probe_loss;

    if (run->model->loss != NULL && schema->task == TASK_CLASSIFY) {
        baseline = fmax(baseline, log((double)schema->classes.count));
    } else if (run->model->loss == &drove_squared_loss) {
        baseline = fmax(baseline, moment_of_values(run, 2) / 2);
    }
    run->course.baseline = baseline;
}

/* A caller's loss may be negative or near zero without being small. A model under a constraint
 * cannot run away, and its baseline comes from the probe alone, so any finite loss will do. */
static bool is_within(const struct run *run, double loss, double times)
{
    const double baseline = run->course.baseline;
    const double size = fmax(fabs(baseline), run->model->custom != NULL ? 1 : 1e-6);

    return isfinite(loss) &&
           (run->model->settings.kind->project != NULL || loss <= baseline + (times - 1) * size);
}

static void retreat(struct run *run, size_t epoch)
{
    struct course *course = &run->course;

    course->rate = course->rate / RETREAT_FACTOR;
    course->retreats++;
    course->epoch = course->good_epoch;
    course->position = 0;
    course->ending = ENDED_ALL_EPOCHS;
    course->tally = (struct tally){0};
    run->errand = ERRAND_RESTORE;
    run->resets++;

    drove_warn(&run->job->warnings,
               "the loss blew up in epoch %zu; going back to the start of epoch %zu with the lower "
               "rate %.3g",
               epoch, (size_t)course->epoch + 1, course->rate);
}

static void give_up(struct run *run, size_t epoch, double loss)
{
    const double rate = run->course.rate;
    double suggested = 0;

    if (!go_on_if(run, drove_choose_rate(run->problem, run->ranks, &suggested, run->error))) {
        return;
    }
    drove_fail(run->error, DROVE_DIVERGED,
               "training diverged in epoch %zu: at the rate %.3g the loss went from %.3g to %.3g; "
               "try --lr %.2g",
               epoch, rate, run->course.baseline * loss_unit(run->problem),
               isfinite(loss) ? loss * loss_unit(run->problem) : INFINITY,
               suggested < rate * 0.9 ? suggested : rate / 10);
    run->halt = HALT_FAILED;
}

static bool may_retreat(const struct run *run)
{
    return run->course.may_retreat && run->course.retreats < MOST_RETREATS;
}

static bool reject(struct run *run, size_t epoch, double loss)
{
    if (may_retreat(run)) {
        retreat(run, epoch);
    } else {
        give_up(run, epoch, loss);
    }
    return false;
}

/* A linear classifier's gradient is bounded, and so is an adaptive step. Its first steps may
 * overshoot, but they do not feed on themselves. */
static bool recovers_by_itself(const struct run *run)
{
    const struct model_kind *kind = run->model->settings.kind;

    return kind->is_linear && kind->task == TASK_CLASSIFY &&
           run->settings->steps.optimizer->find_divisors != NULL;
}

bool drove_accept_epoch(struct run *run, double loss)
{
    const bool is_strict = may_retreat(run) && !recovers_by_itself(run);

    return is_within(run, loss, is_strict ? OWN_EPOCH_LIMIT : USER_EPOCH_LIMIT) ||
           reject(run, (size_t)run->course.epoch + 1, loss);
}

/* A loss that some constant score reaches. The baseline can be far higher, as a random start's is.
 */
static double loss_of_constant(const struct run *run)
{
    const size_t classes = run->problem->training.data->schema.classes.count;

    if (run->model->loss == &drove_squared_loss) {
        return (moment_of_values(run, 2) - pow(moment_of_values(run, 1), 2)) / 2;
    }
    return run->model->loss == &drove_hinge_loss ? (double)run->model->outputs
                                                 : log((double)classes);
}

static void warn_if_useless(const struct run *run, double loss)
{
    const double constant = run->model->loss != NULL ? loss_of_constant(run) : 0;

    if (constant > 0 && loss > OWN_RESULT_LIMIT * constant) {
        drove_warn(&run->job->warnings,
                   "the loss ended at %.3g, and a constant guess gets %.3g; try another --lr or "
                   "--scale, or more --epochs",
                   loss * loss_unit(run->problem), constant * loss_unit(run->problem));
    }
}

bool drove_accept_result(struct run *run, double loss, double objective)
{
    const size_t epoch = (size_t)run->course.epoch + (run->course.position > 0);
    double limit = may_retreat(run) ? OWN_RESULT_LIMIT : USER_RESULT_LIMIT;

    /* A run that was told to stop cannot go back, and may be caught at a bad moment. */
    if (run->halt != HALT_NONE) {
        run->course.may_retreat = false;
        limit = USER_EPOCH_LIMIT;
    }
    if (!isfinite(objective) || !is_within(run, loss, limit)) {
        return reject(run, epoch, loss);
    }
    warn_if_useless(run, loss);
    return true;
}

bool drove_weights_are_good(const struct run *run)
{
    return is_within(run, run->probe_loss, GOOD_LOSS);
}

void drove_confirm_retreat(struct run *run)
{
    struct course *course = &run->course;
    const size_t bytes = run->model->size * sizeof(float);

    if (drove_weights_are_good(run)) {
        return;
    }
    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        if (run->good.of[plane] != NULL) {
            memset(run->good.of[plane], 0, bytes);
        }
    }
    memcpy(run->good.of[PLANE_WEIGHTS], run->model->parameters, bytes);
    course->epoch = course->good_epoch = course->best_epoch = 0;
    course->best_loss = course->plateau_loss = INFINITY;

    drove_warn(&run->job->warnings, "the harm was older than that; starting again from epoch 1");
}
