/* The loop over epochs, which is the same in every mode. All members of the team run it. */
#include "train/epochs.h"

#include "train/checkpoint.h"
#include "train/divergence.h"
#include "train/evaluate.h"
#include "train/judge.h"
#include "train/watch.h"

#include <math.h>
#include <string.h>

static struct range own_slice(const struct run *run, const struct worker *worker)
{
    return share_of(run->model->size, worker->member->index, worker->member->count);
}

static void run_errand(struct run *run, const struct worker *worker)
{
    const struct range slice = own_slice(run, worker);
    const struct planes *from = run->errand == ERRAND_REMEMBER ? &run->planes : &run->good;
    const struct planes *to = run->errand == ERRAND_REMEMBER ? &run->good : &run->planes;

    for (size_t plane = 0; run->errand != ERRAND_NONE && plane < PLANE_COUNT; plane++) {
        if (run->good.of[plane] != NULL) {
            memcpy(to->of[plane] + slice.first, from->of[plane] + slice.first,
                   slice.count * sizeof(float));
        }
    }
}

static void probe(struct run *run, struct worker *worker, const struct view *rows,
                  const struct planes *planes)
{
    const double loss = drove_evaluate(run, worker, rows, planes->of[PLANE_WEIGHTS]).loss;

    if (leads(worker)) {
        run->probe_loss = loss;
    }
}

/* The weights to go back to were passed on a few rows, which may have missed the harm. */
static void remember_or_restore(struct run *run, struct worker *worker)
{
    if (run->errand == ERRAND_RESTORE && run->course.good_epoch > 0) {
        probe(run, worker, &run->problem->training, &run->good);
        let_leader(run, worker, drove_confirm_retreat);
    }
    run_errand(run, worker);
}

static void set_course(struct run *run)
{
    run->course.rate = run->settings->steps.rate;
    run->course.momentum = run->settings->steps.momentum;
    run->course.may_retreat = run->problem->rate_is_chosen;
    run->course.plateau_share = 1;
    run->course.plateau_loss = INFINITY;
    run->course.best_loss = INFINITY;
    run->resets = 1;
    run->errand = run->job->resume_path == NULL ? ERRAND_REMEMBER : ERRAND_NONE;

    drove_set_baseline(run);
    if (drove_check_workers(run)) {
        drove_checkpoint_begin(run);
    }
    run->watch.run_started = seconds_now();
}

static void begin_epoch(struct run *run)
{
    run->errand = ERRAND_NONE;
    run->sampler = drove_sampler(run->problem, run->ranks, (size_t)run->course.epoch);
    drove_watch_begin(run);
}

static void collect_tallies(struct run *run)
{
    struct tally *tally = &run->course.tally;
    struct tally fresh = {0};

    for (size_t i = 0; i < run->worker_count; i++) {
        add_tally(&fresh, &run->workers[i]->tally);
        run->workers[i]->tally = (struct tally){0};
    }
    sum_over_ranks(run->ranks, &fresh, sizeof fresh / sizeof(int64_t), SUM_INT64S);
    add_tally(tally, &fresh);
}

static void leave_epoch(struct run *run)
{
    const double before = run->course.seconds;

    drove_watch_end(run);
    run->progress = drove_blank_progress(run);
    run->progress.examples_per_second =
        ((double)run->reached - (double)run->course.position) / (run->course.seconds - before);
    run->course.position = (int64_t)run->reached;

    collect_tallies(run);
    go_on_if(run, drove_view_intact(&run->problem->training, run->error));
}

/* Synchronous runs average the weights after every step, and the others after every epoch. */
static void update_average(struct run *run, const struct worker *worker)
{
    const struct range slice = own_slice(run, worker);
    const size_t rows = run->problem->profile.rows;
    const size_t batch = run->settings->steps.batch;
    const size_t epoch = (size_t)run->course.epoch;
    const size_t position = (size_t)run->course.position;
    const float *weights = run->planes.of[PLANE_WEIGHTS];
    float *mean = run->planes.of[PLANE_MEAN];

    if (run->average != NULL) {
        drove_average_iterates(&run->planes, slice,
                               epoch * divide_up(rows, batch) + divide_up(position, batch),
                               run->average);
    } else if (mean != NULL && position == rows) {
        for (size_t i = slice.first; i < slice.first + slice.count; i++) {
            mean[i] += (weights[i] - mean[i]) / (float)(epoch + 1);
        }
    }
    drove_team_wait(worker->member);
}

/* Fills in the leader's progress. */
static void measure(struct run *run, struct worker *worker, const float *weights, bool on_training)
{
    const struct problem *problem = run->problem;
    struct evaluation training = {NAN, NAN};
    struct evaluation validation = {NAN, NAN};

    if (on_training) {
        training = drove_evaluate(run, worker, &problem->training, weights);
    }
    if (problem->validates) {
        validation = drove_evaluate(run, worker, &problem->validation, weights);
    }

    if (leads(worker)) {
        run->training_loss = training.loss;
        run->progress.objective =
            on_training ? drove_objective(problem, training.loss, weights) : NAN;
        run->progress.validation_loss = validation.loss * loss_unit(problem);
        run->progress.validation_score = validation.score;
    }
}

static void run_epoch(struct run *run, struct worker *worker)
{
    const bool wants_objective =
        run->job->measures.objective_each_epoch || !isnan(run->settings->stop.target_loss);

    let_leader(run, worker, begin_epoch);
    run->settings->parallel.mode->run_epoch(run, worker);
    let_leader(run, worker, leave_epoch);

    if (run->halt != HALT_FAILED && run->reached == run->problem->profile.rows) {
        update_average(run, worker);
        measure(run, worker, drove_estimate(run), wants_objective);
        if (run->course.may_retreat) {
            probe(run, worker, &run->probe, &run->planes);
        }
        let_leader(run, worker, drove_judge_epoch);
        remember_or_restore(run, worker);
    }
    let_leader(run, worker, drove_checkpoint_pause);
}

static bool keeps_best(const struct run *run)
{
    return run->course.best_epoch > 0 && run->course.ending != ENDED_TARGET_MET;
}

static void judge_result(struct run *run)
{
    struct report *report = run->report;

    if (!drove_check_workers(run) ||
        !drove_accept_result(run, run->training_loss, run->progress.objective)) {
        return;
    }
    if (!keeps_best(run)) {
        memcpy(run->model->parameters, drove_estimate(run), run->model->size * sizeof(float));
    }
    report->best_epoch = keeps_best(run) ? (size_t)run->course.best_epoch : 0;
    report->objective = run->progress.objective;
    report->validation_loss = run->progress.validation_loss;
    report->validation_score = run->progress.validation_score;
    run->errand = ERRAND_NONE;
}

/* False if the result is so bad that the run goes back. */
static bool conclude(struct run *run, struct worker *worker)
{
    update_average(run, worker);
    measure(run, worker, keeps_best(run) ? run->model->parameters : drove_estimate(run), true);
    let_leader(run, worker, judge_result);
    return run->halt == HALT_FAILED || run->errand != ERRAND_RESTORE;
}

void drove_run_epochs(struct run *run, struct worker *worker)
{
    let_leader(run, worker, drove_choose_probe);
    if (run->halt == HALT_FAILED) {
        return;
    }
    probe(run, worker, &run->probe, &run->planes);
    let_leader(run, worker, set_course);

    do {
        remember_or_restore(run, worker);
        while (run->halt == HALT_NONE && !has_ended(run)) {
            run_epoch(run, worker);
        }
    } while (run->halt != HALT_FAILED && !conclude(run, worker));
}
