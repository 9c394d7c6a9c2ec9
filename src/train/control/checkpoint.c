#include "train/control/checkpoint.h"

#include "train/modes/mode.h"
#include "train/options/record.h"
#include "train/plan/fingerprint.h"

#include <string.h>

/* A save is skipped unless the run has worked this many times as long as the last one took. */
#define WORK_PER_SAVE 20
#define LONGEST_UNSAVED_SECONDS 300

#define MOST_PARTS 40

/* The names are part of the file format. */
static const char *const part_names[][2] = {
    [STATE_WEIGHTS] = {"weights", "good.weights"},
    [STATE_OPTIMIZER_0] = {"state.0", "good.state.0"},
    [STATE_OPTIMIZER_1] = {"state.1", "good.state.1"},
    [STATE_GRADIENT_SUMS] = {"state.2", "good.state.2"},
    [STATE_OWED_DOWN] = {"owed_down", "good.owed_down"},
    [STATE_OWED_UP] = {"owed_up", "good.owed_up"},
    [STATE_LAG] = {"lag", "good.lag"},
    [STATE_MEAN] = {"mean", "good.mean"},
};

struct contents {
    struct checkpoint_part parts[MOST_PARTS];
    size_t count;

    /* Plain copies of the state's atomic members. */
    double rate;
    double momentum;
    int64_t is_automatic;

    int64_t mark; /* only its name counts */
};

static void add_part(struct contents *contents, const char *name, enum part_type type, size_t count,
                     void *values)
{
    if (values != NULL) {
        contents->parts[contents->count++] = (struct checkpoint_part){name, type, count, values};
    }
}

static void list_state(struct contents *contents, struct training_state *state)
{
    add_part(contents, "epoch", PART_INT64S, 1, &state->epoch);
    add_part(contents, "position", PART_INT64S, 1, &state->position);
    add_part(contents, "ending", PART_INT64S, 1, &state->ending);
    add_part(contents, "seconds", PART_DOUBLES, 1, &state->seconds);
    add_part(contents, "losses", PART_INT64S, EXACT_SUM_BINS, state->tally.losses.bins);
    add_part(contents, "squares", PART_INT64S, EXACT_SUM_BINS, state->tally.squares.bins);
    add_part(contents, "steps", PART_INT64S, 1, &state->tally.steps);
    add_part(contents, "rate", PART_DOUBLES, 1, &contents->rate);
    add_part(contents, "momentum", PART_DOUBLES, 1, &contents->momentum);
    add_part(contents, "may_retreat", PART_INT64S, 1, &contents->is_automatic);
    add_part(contents, "plateau_share", PART_DOUBLES, 1, &state->rate.plateau_share);
    add_part(contents, "plateau_loss", PART_DOUBLES, 1, &state->plateau_loss);
    add_part(contents, "plateau_epochs", PART_INT64S, 1, &state->plateau_epochs);
    add_part(contents, "best_loss", PART_DOUBLES, 1, &state->best_loss);
    add_part(contents, "best_epoch", PART_INT64S, 1, &state->best_epoch);
    add_part(contents, "baseline", PART_DOUBLES, 1, &state->baseline);
    add_part(contents, "retreats", PART_INT64S, 1, &state->rollbacks);
    add_part(contents, "good_epoch", PART_INT64S, 1, &state->snapshot_epoch);
}

static const char *variant_of(const struct control *control)
{
    return control->plan.settings.parallel.mode->variant;
}

static void list_contents(struct contents *contents, struct control *control)
{
    const size_t size = control->plan.model->size;

    *contents = (struct contents){
        .rate = control->state.rate.initial,
        .momentum = control->state.rate.momentum,
        .is_automatic = control->state.rate.is_automatic,
    };
    list_state(contents, &control->state);
    if (variant_of(control) != NULL) {
        add_part(contents, variant_of(control), PART_INT64S, 1, &contents->mark);
    }
    for (size_t part = 0; part < COUNT_OF(part_names); part++) {
        add_part(contents, part_names[part][0], PART_FLOATS, size, control->shared.state.of[part]);
        add_part(contents, part_names[part][1], PART_FLOATS, size,
                 control->rollback.snapshot.of[part]);
    }
    add_part(contents, "joined", PART_DOUBLES, control->row_pool.file_rows,
             control->row_pool.joined);
    if (control->plan.settings.stop.patience > 0) {
        add_part(contents, "best", PART_FLOATS, size, control->plan.model->parameters);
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

bool drove_load_parts(struct control *control, const struct checkpoint_part *parts, size_t count)
{
    const struct ranks *ranks = control->job->ranks;

    if (!go_on_if(control,
                  rank_index(ranks) > 0 ||
                      drove_checkpoint_read(control->plan.problem->resumed, parts, count))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        broadcast(&parts[i], ranks);
    }
    return true;
}

static bool is_possible(const struct control *control)
{
    const struct training_state *state = &control->state;

    return (uint64_t)state->epoch <= control->plan.settings.stop.epochs &&
           (uint64_t)state->snapshot_epoch <= (uint64_t)state->epoch &&
           (uint64_t)state->best_epoch <= control->plan.settings.stop.epochs &&
           (uint64_t)state->position <= control->plan.total_rows &&
           (uint64_t)state->ending <= ENDED_TARGET_MET &&
           (!state->rate.is_automatic || control->plan.problem->rate_is_chosen);
}

static void resume(struct control *control)
{
    const char *path = control->job->resume_path;
    struct open_checkpoint *resumed = control->plan.problem->resumed;
    struct contents contents;

    list_contents(&contents, control);
    if (!drove_load_parts(control, contents.parts, contents.count) ||
        !go_on_if(control, rank_index(control->job->ranks) > 0 ||
                               drove_safetensors_all_taken(&resumed->file))) {
        return;
    }
    drove_checkpoint_close(resumed);

    control->state.rate.initial = contents.rate;
    control->state.rate.momentum = contents.momentum;
    control->state.rate.is_automatic = contents.is_automatic != 0;
    go_on_if(control, is_possible(control) ||
                          FAIL_AT(control->error, path, 0, "no run can have left this checkpoint"));
}

/* SGD's steps do not depend on the tolerance, so it can be added to a run that is among them. */
static void record_options(const struct control *control, bool is_of_finish, struct facts *options)
{
    struct train_settings settings = control->plan.settings;

    if (!is_of_finish) {
        settings.stop.tolerance = 0;
    }
    drove_record_options(control->job, &settings, options);
}

static bool is_of_same_run(struct control *control)
{
    const struct open_checkpoint *resumed = control->plan.problem->resumed;
    struct facts options;

    record_options(control, resumed->is_of_finish, &options);
    return go_on_if(control,
                    rank_index(control->job->ranks) > 0 ||
                        drove_checkpoint_matches(resumed, &options, &control->checkpointing.data));
}

void drove_checkpoint_begin(struct control *control)
{
    struct checkpointing *checkpointing = &control->checkpointing;

    if (control->job->checkpoint_path == NULL && control->job->resume_path == NULL) {
        return;
    }

    if (go_on_if(control, drove_record_data(control->plan.problem, control->job->ranks,
                                            &checkpointing->data, control->error)) &&
        control->job->resume_path != NULL && is_of_same_run(control) &&
        starts_with_sgd(control->plan.problem)) {
        resume(control);
    }
    checkpointing->last_time = seconds_now();
}

static bool has_worked(const struct control *control, double seconds)
{
    const double unsaved = seconds_now() - control->checkpointing.last_time;

    return control->job->checkpoint_path != NULL && rank_index(control->job->ranks) == 0 &&
           unsaved >= seconds && unsaved >= WORK_PER_SAVE * control->checkpointing.last_cost;
}

bool drove_checkpoint_is_due(const struct control *control)
{
    return has_worked(control, LONGEST_UNSAVED_SECONDS);
}

bool drove_checkpoint_pays(const struct control *control)
{
    return has_worked(control, 0);
}

static void announce(const struct control *control, enum work_state work)
{
    if (control->job->interruption != NULL && control->job->checkpoint_path != NULL) {
        control->job->interruption->work = work;
    }
}

void drove_checkpoint_hold(struct control *control)
{
    announce(control, WORK_UNSAVED);
}

bool drove_save_parts(struct control *control, const struct checkpoint_part *parts, size_t count)
{
    const double started = seconds_now();
    const bool is_of_finish = control->finish.states != NULL;
    struct facts options;
    const struct checkpoint checkpoint = {
        .options = &options,
        .data = &control->checkpointing.data,
        .parts = parts,
        .part_count = count,
        .needs_version_2 = is_of_finish || variant_of(control) != NULL ||
                           (size_t)control->state.position == control->plan.total_rows,
    };

    if (rank_index(control->job->ranks) > 0) {
        return true;
    }
    record_options(control, is_of_finish, &options);

    const bool saved =
        drove_checkpoint_save(&checkpoint, control->job->checkpoint_path, control->error);

    control->checkpointing.last_time = seconds_now();
    control->checkpointing.last_cost = control->checkpointing.last_time - started;
    return saved;
}

static bool save(struct control *control)
{
    struct contents contents;

    list_contents(&contents, control);
    return drove_save_parts(control, contents.parts, contents.count);
}

/* After the last epoch or pass. A signal that came just before is still obeyed. */
static void stop_holding(struct control *control, bool saved)
{
    const struct interruption *interruption = control->job->interruption;

    announce(control, saved ? WORK_SAVED : WORK_NOT_KEPT);

    double requested = interruption != NULL && interruption->is_requested;

    sum_over_ranks(control->job->ranks, &requested, 1, LARGEST_OF_DOUBLES);
    if (requested > 0) {
        control->halt = HALT_INTERRUPTED;
    }
}

static void end_interrupted(struct control *control, bool saved)
{
    const char *path = control->job->checkpoint_path;

    if (path == NULL) {
        drove_fail(control->error, DROVE_INTERRUPTED, "interrupted");
    } else if (go_on_if(control, saved)) {
        drove_fail(control->error, DROVE_INTERRUPTED, "interrupted; add --resume %s to go on",
                   path);
    }
    control->halt = HALT_FAILED;
}

static void go_on_unsaved(struct control *control)
{
    drove_error *failure = &control->checkpointing.failure;

    if (failure->status == DROVE_OK) {
        *failure = *control->error;
        drove_warn(&control->job->warnings, "%s; training goes on", failure->message);
    }
}

void drove_heed_halt(struct control *control, bool saved, bool is_last)
{
    if (control->halt == HALT_TO_SAVE) {
        control->halt = HALT_NONE;
    }
    if (control->halt != HALT_INTERRUPTED && (control->halt != HALT_NONE || is_last)) {
        stop_holding(control, saved);
    }

    if (control->halt == HALT_INTERRUPTED) {
        end_interrupted(control, saved);
    } else if (!saved) {
        go_on_unsaved(control);
    }
}

void drove_checkpoint_pause(struct control *control)
{
    if (control->halt == HALT_FAILED) {
        return;
    }

    const bool is_needed =
        control->halt != HALT_NONE || has_ended(control) || drove_checkpoint_pays(control);
    const bool saved = control->job->checkpoint_path == NULL || !is_needed || save(control);

    drove_heed_halt(control, saved, has_ended(control));
}
