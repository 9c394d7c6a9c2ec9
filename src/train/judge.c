#include "train/judge.h"

#include "train/divergence.h"
#include "train/watch.h"

#include <math.h>
#include <string.h>

#define PLATEAU_EPOCHS 2
#define PLATEAU_GAIN 1e-4 /* a smaller share of the loss is no gain */

const float *drove_estimate(const struct run *run)
{
    const float *mean = run->planes.of[PLANE_MEAN];

    if (mean != NULL && (run->course.epoch > 0 || run->reached == run->problem->profile.rows)) {
        return mean;
    }
    return run->average != NULL ? run->average : run->planes.of[PLANE_WEIGHTS];
}

static void halve_on_plateau(struct course *course, double loss)
{
    if (loss + PLATEAU_GAIN * fabs(loss) < course->plateau_loss) {
        course->plateau_loss = loss;
        course->plateau_epochs = 0;
    } else if (++course->plateau_epochs == PLATEAU_EPOCHS) {
        course->plateau_share /= 2;
        course->plateau_epochs = 0;
    }
}

/* The model's own parameters keep the best epoch's weights. */
static void stop_early(struct run *run, double loss)
{
    struct course *course = &run->course;

    if (loss < course->best_loss) {
        course->best_loss = loss;
        course->best_epoch = course->epoch;
        memcpy(run->model->parameters, drove_estimate(run), run->model->size * sizeof(float));
    } else if (course->epoch - course->best_epoch >= (int64_t)run->settings->stop.patience) {
        course->ending = ENDED_NO_IMPROVEMENT;
    }
}

static void close_epoch(struct run *run, double loss)
{
    struct course *course = &run->course;
    struct progress *progress = &run->progress;

    course->epoch++;
    progress->epoch = (size_t)course->epoch;
    progress->epoch_ended = true;
    progress->fraction = (double)course->epoch / (double)run->settings->stop.epochs;
    progress->loss = loss * loss_unit(run->problem);
    if (run->workers[0]->updater.squares != NULL) {
        progress->gradient_norm =
            sqrt(drove_exact_sum_value(&course->tally.squares) / (double)course->tally.steps);
    }

    course->position = 0;
    course->tally = (struct tally){0};
}

void drove_judge_epoch(struct run *run)
{
    const struct progress *progress = &run->progress;
    const struct train_settings *settings = run->settings;
    const double loss =
        drove_exact_sum_value(&run->course.tally.losses) / (double)run->problem->profile.rows;

    if (!drove_check_workers(run) || !drove_accept_epoch(run, loss)) {
        return;
    }
    close_epoch(run, loss);

    if (settings->steps.schedule->halves_on_plateau) {
        halve_on_plateau(&run->course, run->problem->validates ? progress->validation_loss : loss);
    }
    if (settings->stop.patience > 0) {
        stop_early(run, progress->validation_loss);
    }
    if (progress->objective <= settings->stop.target_loss) {
        run->course.ending = ENDED_TARGET_MET;
    }
    if (run->course.may_retreat && !has_ended(run) && drove_weights_are_good(run)) {
        run->course.good_epoch = run->course.epoch;
        run->errand = ERRAND_REMEMBER;
    }
    drove_report_epoch(run);
}
