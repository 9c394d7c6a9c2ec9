/* The file holds the model's weights, and the solver's arrays as they lie in memory. An array with
 * a number for each row is the ranks' parts end to end. On another number of ranks those parts are
 * other rows, so the solver starts afresh from the weights. */
#include "train/control/finish_checkpoint.h"

#include "train/control/checkpoint.h"

#include <stdio.h>
#include <string.h>

#define MOST_SOLVER_ARRAYS 96

enum {
    PART_WEIGHTS,
    PART_EPOCHS,
    PART_SECONDS,
    PART_RANKS,
    COMMON_PARTS
};

struct contents {
    struct checkpoint_part parts[COMMON_PARTS + MOST_SOLVER_ARRAYS];
    char names[MOST_SOLVER_ARRAYS][16];
    size_t count;
    int64_t ranks;

    struct pool pool;
    size_t *sizes; /* [ranks]: of the latest array of rows */
};

static bool begin(struct contents *contents, struct control *control)
{
    const struct model *model = control->plan.model;
    struct training_state *state = &control->state;
    const size_t ranks = rank_count(control->job->ranks);

    *contents = (struct contents){
        .parts =
            {
                [PART_WEIGHTS] = {FINISH_WEIGHTS, PART_FLOATS, model->size, model->parameters},
                [PART_EPOCHS] = {"epoch", PART_INT64S, 1, &state->epoch},
                [PART_SECONDS] = {"seconds", PART_DOUBLES, 1, &state->seconds},
                [PART_RANKS] = {"ranks", PART_INT64S, 1, &contents->ranks},
            },
        .count = COMMON_PARTS,
        .ranks = (int64_t)ranks,
        .pool.error = control->error,
    };
    contents->sizes = drove_pool_take(&contents->pool, ranks, sizeof *contents->sizes);
    return go_on_if(control, contents->sizes != NULL);
}

static bool is_in_parts(const struct saved_array *array, const struct ranks *ranks)
{
    return array->is_of_rows && rank_count(ranks) > 1;
}

static size_t size_before(const struct contents *contents, size_t rank)
{
    size_t size = 0;

    for (size_t i = 0; i < rank; i++) {
        size += contents->sizes[i];
    }
    return size;
}

/* Where the ranks have parts of the array, the new part of the file has room for them all. */
static struct checkpoint_part *add_part(struct contents *contents, struct control *control,
                                        const struct saved_array *array)
{
    const struct ranks *ranks = control->job->ranks;
    const size_t index = contents->count - COMMON_PARTS;
    struct checkpoint_part *part = &contents->parts[contents->count++];

    snprintf(contents->names[index], sizeof contents->names[index], "solver.%zu", index);
    *part = (struct checkpoint_part){contents->names[index], PART_INT64S,
                                     array->size / sizeof(int64_t), array->bytes};
    if (!is_in_parts(array, ranks)) {
        return part;
    }

    for (size_t rank = 0; rank < ranks->count; rank++) {
        int64_t size = rank == ranks->index ? (int64_t)array->size : 0;

        sum_over_ranks(ranks, &size, 1, SUM_INT64S);
        contents->sizes[rank] = (size_t)size;
    }
    part->count = size_before(contents, ranks->count) / sizeof(int64_t);
    part->values = drove_pool_take(&contents->pool, part->count, sizeof(int64_t));
    return go_on_if(control, part->values != NULL) ? part : NULL;
}

static bool collect(struct contents *contents, struct control *control)
{
    const struct ranks *ranks = control->job->ranks;

    for (size_t i = 0; i < MOST_SOLVER_ARRAYS; i++) {
        const struct saved_array array =
            control->plan.problem->solver->saved_array(solver_state(control, 0), i);

        if (array.bytes == NULL) {
            break;
        }

        const struct checkpoint_part *part = add_part(contents, control, &array);

        if (part == NULL) {
            return false;
        }
        if (is_in_parts(&array, ranks)) {
            ranks->gather(ranks->context, array.bytes, contents->sizes, part->values);
        }
    }
    return true;
}

void drove_save_finish(struct control *control)
{
    struct contents contents;
    bool saved = true;

    if (control->job->checkpoint_path != NULL) {
        saved = begin(&contents, control) && collect(&contents, control) &&
                drove_save_parts(control, contents.parts, contents.count);
        drove_pool_free(&contents.pool);
    }

    /* Nothing can be saved until the next pass ends, so a signal need not wait for it. Ranks do
     * wait, in order to leave together. */
    const bool lets_go = saved && rank_count(control->job->ranks) == 1;

    if (control->halt != HALT_FAILED) {
        drove_heed_halt(control, saved, control->finish.has_ended || lets_go);
    }
    control->monitor.epoch_started = seconds_now();
}

static bool distribute(struct contents *contents, struct control *control)
{
    const struct ranks *ranks = control->job->ranks;

    for (size_t i = 0; i < MOST_SOLVER_ARRAYS; i++) {
        const struct saved_array array =
            control->plan.problem->solver->saved_array(control->finish.first_state, i);

        if (array.bytes == NULL) {
            break;
        }

        const struct checkpoint_part *part = add_part(contents, control, &array);

        if (part == NULL || !drove_load_parts(control, part, 1)) {
            return false;
        }
        if (is_in_parts(&array, ranks)) {
            memcpy(array.bytes, (char *)part->values + size_before(contents, ranks->index),
                   array.size);
        }
    }
    return true;
}

void drove_resume_finish(struct control *control)
{
    struct contents contents;

    if (begin(&contents, control) && drove_load_parts(control, contents.parts, contents.count) &&
        go_on_if(control, (uint64_t)control->state.epoch <= control->plan.settings.stop.epochs ||
                              FAIL_AT(control->error, control->job->resume_path, 0,
                                      "no run can have left this checkpoint")) &&
        contents.ranks == (int64_t)rank_count(control->job->ranks)) {
        control->finish.is_resumed = distribute(&contents, control);
    }
    drove_pool_free(&contents.pool);
    drove_checkpoint_close(control->plan.problem->resumed);
}
