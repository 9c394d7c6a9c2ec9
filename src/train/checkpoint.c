#include "train/checkpoint.h"

#include "store/checkpoint_file.h"
#include "train/judge.h"
#include "train/options/record.h"
#include "train/record.h"

#include <string.h>

/* A save is skipped unless the run has worked this many times as long as the last one took. */
#define WORK_PER_SAVE 20
#define LONGEST_UNSAVED_SECONDS 300

#define MOST_PARTS 40

/* The names are part of the file format. */
static const char *const plane_names[][2] = {
    [PLANE_WEIGHTS] = {"weights", "good.weights"},
    [PLANE_STATE_0] = {"state.0", "good.state.0"},
    [PLANE_STATE_1] = {"state.1", "good.state.1"},
    [PLANE_OWED_DOWN] = {"owed_down", "good.owed_down"},
    [PLANE_OWED_UP] = {"owed_up", "good.owed_up"},
    [PLANE_LAG] = {"lag", "good.lag"},
    [PLANE_MEAN] = {"mean", "good.mean"},
};

struct contents {
    struct checkpoint checkpoint;
    struct checkpoint_part parts[MOST_PARTS];

    /* Plain copies of the course's atomic members. */
    double rate;
    double momentum;
    int64_t may_retreat;
};

static void add_part(struct contents *contents, const char *name, enum part_type type, size_t count,
                     void *values)
{
    if (values != NULL) {
        contents->parts[contents->checkpoint.part_count++] =
            (struct checkpoint_part){name, type, count, values};
    }
}

static void list_course(struct contents *contents, struct course *course)
{
    add_part(contents, "epoch", PART_INT64S, 1, &course->epoch);
    add_part(contents, "position", PART_INT64S, 1, &course->position);
    add_part(contents, "ending", PART_INT64S, 1, &course->ending);
    add_part(contents, "seconds", PART_DOUBLES, 1, &course->seconds);
    add_part(contents, "losses", PART_INT64S, EXACT_SUM_BINS, course->tally.losses.bins);
    add_part(contents, "squares", PART_INT64S, EXACT_SUM_BINS, course->tally.squares.bins);
    add_part(contents, "steps", PART_INT64S, 1, &course->tally.steps);
    add_part(contents, "rate", PART_DOUBLES, 1, &contents->rate);
    add_part(contents, "momentum", PART_DOUBLES, 1, &contents->momentum);
    add_part(contents, "may_retreat", PART_INT64S, 1, &contents->may_retreat);
    add_part(contents, "plateau_share", PART_DOUBLES, 1, &course->plateau_share);
    add_part(contents, "plateau_loss", PART_DOUBLES, 1, &course->plateau_loss);
    add_part(contents, "plateau_epochs", PART_INT64S, 1, &course->plateau_epochs);
    add_part(contents, "best_loss", PART_DOUBLES, 1, &course->best_loss);
    add_part(contents, "best_epoch", PART_INT64S, 1, &course->best_epoch);
    add_part(contents, "baseline", PART_DOUBLES, 1, &course->baseline);
    add_part(contents, "retreats", PART_INT64S, 1, &course->retreats);
    add_part(contents, "good_epoch", PART_INT64S, 1, &course->good_epoch);
}

static void list_contents(struct contents *contents, struct run *run)
{
    const size_t size = run->model->size;

    *contents = (struct contents){
        .checkpoint = {&run->checkpointing.options, &run->checkpointing.data, contents->parts, 0},
        .rate = run->course.rate,
        .momentum = run->course.momentum,
        .may_retreat = run->course.may_retreat,
    };
    list_course(contents, &run->course);
    for (size_t plane = 0; plane < COUNT_OF(plane_names); plane++) {
        add_part(contents, plane_names[plane][0], PART_FLOATS, size, run->planes.of[plane]);
        add_part(contents, plane_names[plane][1], PART_FLOATS, size, run->good.of[plane]);
    }
    if (run->settings->stop.patience > 0) {
        add_part(contents, "best", PART_FLOATS, size, run->model->parameters);
    }
}

/* The other ranks add zeros to the first one's values. */
static void broadcast(const struct checkpoint_part *part, const struct ranks *ranks)
{
    static const enum summand summands[] = {
        [PART_FLOATS] = SUM_FLOATS,
        [PART_DOUBLES] = SUM_DOUBLES,
        [PART_INT64S] = SUM_INT64S,
    };

    if (rank_index(ranks) > 0) {
        memset(part->values, 0,
               part->count * (part->type == PART_FLOATS ? sizeof(float) : sizeof(int64_t)));
    }
    sum_over_ranks(ranks, part->values, part->count, summands[part->type]);
}

static bool is_possible(const struct run *run)
{
    const struct course *course = &run->course;

    return (uint64_t)course->epoch <= run->settings->stop.epochs &&
           (uint64_t)course->good_epoch <= (uint64_t)course->epoch &&
           (uint64_t)course->best_epoch <= run->settings->stop.epochs &&
           (uint64_t)course->position < run->problem->profile.rows &&
           (uint64_t)course->ending <= ENDED_TARGET_MET &&
           (!course->may_retreat || run->problem->rate_is_chosen);
}

static void resume(struct run *run)
{
    const char *path = run->job->resume_path;
    struct contents contents;

    list_contents(&contents, run);
    if (!go_on_if(run, rank_index(run->ranks) > 0 ||
                           drove_checkpoint_load(&contents.checkpoint, path, run->error))) {
        return;
    }
    for (size_t i = 0; i < contents.checkpoint.part_count; i++) {
        broadcast(&contents.parts[i], run->ranks);
    }

    run->course.rate = contents.rate;
    run->course.momentum = contents.momentum;
    run->course.may_retreat = contents.may_retreat != 0;
    go_on_if(run, is_possible(run) ||
                      FAIL_AT(run->error, path, 0, "no run can have left this checkpoint"));
}

void drove_checkpoint_begin(struct run *run)
{
    struct checkpointing *checkpointing = &run->checkpointing;

    if (run->job->checkpoint_path == NULL && run->job->resume_path == NULL) {
        return;
    }

    drove_record_options(run->job, run->settings, &checkpointing->options);
    if (go_on_if(run,
                 drove_record_data(run->problem, run->ranks, &checkpointing->data, run->error)) &&
        run->job->resume_path != NULL) {
        resume(run);
    }
    checkpointing->last_time = seconds_now();
}

static bool has_worked(const struct run *run, double seconds)
{
    const double unsaved = seconds_now() - run->checkpointing.last_time;

    return run->job->checkpoint_path != NULL && rank_index(run->ranks) == 0 && unsaved >= seconds &&
           unsaved >= WORK_PER_SAVE * run->checkpointing.last_cost;
}

bool drove_checkpoint_is_due(const struct run *run)
{
    return has_worked(run, LONGEST_UNSAVED_SECONDS);
}

static bool save(struct run *run)
{
    const double started = seconds_now();
    struct contents contents;

    list_contents(&contents, run);

    const bool saved =
        drove_checkpoint_save(&contents.checkpoint, run->job->checkpoint_path, run->error);

    run->checkpointing.last_time = seconds_now();
    run->checkpointing.last_cost = run->checkpointing.last_time - started;
    return saved;
}

void drove_checkpoint_pause(struct run *run)
{
    const char *path = run->job->checkpoint_path;
    const bool is_needed = run->halt != HALT_NONE || has_ended(run) || has_worked(run, 0);

    if (run->halt == HALT_FAILED ||
        (path != NULL && !go_on_if(run, rank_index(run->ranks) > 0 || !is_needed || save(run)))) {
        return;
    }

    if (run->halt == HALT_TO_SAVE) {
        run->halt = HALT_NONE;
    } else if (run->halt == HALT_INTERRUPTED && path != NULL) {
        drove_fail(run->error, DROVE_INTERRUPTED, "interrupted; add --resume %s to go on", path);
        run->halt = HALT_FAILED;
    } else if (run->halt == HALT_INTERRUPTED) {
        drove_fail(run->error, DROVE_INTERRUPTED, "interrupted");
        run->halt = HALT_FAILED;
    }
}
