/* The trainer handle: a fit, its reports, and the callback that watches and steers it. */
#include "api/describe.h"
#include "api/entry.h"
#include "api/handles.h"
#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define NO_STEERING ((struct steering){GO_ON, NAN, NAN})

struct drove_trainer {
    struct drove_options options;
    drove_verdict (*watch)(void *context, drove_trainer *trainer);
    void *context;

    bool fitting;
    bool has_report;
    struct steering pending; /* what the callback has asked, until the run hears of it */
    struct description description;
    struct inputs inputs;
    struct report result;
};

static bool new_trainer(drove_trainer **result, const drove_options *options, drove_error *error)
{
    drove_trainer *trainer = drove_allocate(1, sizeof *trainer, error);

    if (trainer == NULL || !drove_options_copy(&trainer->options, options, error)) {
        free(trainer);
        return false;
    }
    *result = trainer;
    return true;
}

drove_status drove_trainer_new(drove_trainer **trainer, const drove_options *options,
                               drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(trainer, &entry) &&
                      new_trainer(trainer, options, &entry.error);

    return drove_leave(&entry, done, error);
}

void drove_trainer_destroy(drove_trainer *trainer)
{
    if (trainer != NULL) {
        drove_options_release(&trainer->options);
        free(trainer);
    }
}

const struct drove_options *drove_trainer_options(const drove_trainer *trainer)
{
    return &trainer->options;
}

const drove_report *drove_trainer_report(const drove_trainer *trainer)
{
    return trainer != NULL && trainer->has_report ? &trainer->description.report : NULL;
}

void drove_trainer_on_progress(drove_trainer *trainer,
                               drove_verdict (*watch)(void *context, drove_trainer *trainer),
                               void *context)
{
    if (trainer != NULL) {
        trainer->watch = watch;
        trainer->context = context;
    }
}

static void consult_watcher(drove_trainer *trainer)
{
    if (trainer->watch == NULL || trainer->pending.verdict != GO_ON) {
        return;
    }

    const drove_verdict verdict = trainer->watch(trainer->context, trainer);

    if (verdict != DROVE_CONTINUE) {
        trainer->pending.verdict = verdict == DROVE_STOP ? STOP_AND_KEEP : INTERRUPT;
    }
}

static void observe(void *context, const struct progress *progress, struct steering *steering)
{
    drove_trainer *trainer = context;

    drove_describe_progress(&trainer->description, progress);
    consult_watcher(trainer);
    *steering = trainer->pending;
    trainer->pending.rate = NAN;
    trainer->pending.momentum = NAN;
}

static bool train(drove_model *model, drove_trainer *trainer, const drove_data *data,
                  const drove_data *validation, drove_error *error)
{
    struct job *job = &trainer->inputs.job;
    const double started = seconds_now();

    if (!drove_inputs_prepare(&trainer->inputs, &trainer->options, data, validation, error)) {
        return false;
    }

    drove_describe_input(&trainer->description, job, data->load_seconds + seconds_now() - started);
    trainer->has_report = true;
    trainer->pending = NO_STEERING;
    consult_watcher(trainer);

    job->observer = (struct observer){observe, trainer};
    job->wants_gap = true;
    if (!drove_train(job, &model->predictor, &trainer->result, error)) {
        return false;
    }
    model->custom_parameters = data->custom.parameters;
    drove_describe_result(&trainer->description, &trainer->result);
    return drove_ranks_agree(job->ranks, drove_model_index(model, error), error);
}

static bool fit(drove_model **result, drove_trainer *trainer, const drove_data *data,
                const drove_data *validation, drove_error *error)
{
    if (trainer->fitting) {
        return FAIL(error, DROVE_BAD_OPTION, "this trainer is in the middle of a fit");
    }

    drove_model *model = drove_allocate(1, sizeof *model, error);
    bool done = drove_ranks_agree(trainer->options.ranks, model != NULL, error) && model != NULL;

    if (done) {
        trainer->fitting = true;
        done = train(model, trainer, data, validation, error);
        trainer->fitting = false;
        drove_inputs_free(&trainer->inputs);
    }

    trainer->has_report = done;
    if (!done) {
        drove_model_destroy(model);
        return false;
    }
    *result = model;
    return true;
}

drove_status drove_trainer_fit(drove_model **model, drove_trainer *trainer, const drove_data *data,
                               const drove_data *validation, drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(model, &entry) && GIVEN(trainer, &entry) &&
                      GIVEN(data, &entry) && fit(model, trainer, data, validation, &entry.error);

    return drove_leave(&entry, done, error);
}

static bool steer(drove_trainer *trainer, const char *name, double value, drove_error *error)
{
    const bool is_rate = strcmp(name, "lr") == 0;
    char text[32];

    if (!trainer->fitting) {
        return FAIL(error, DROVE_BAD_OPTION, "only a progress callback can steer");
    }
    if (!is_rate && strcmp(name, "momentum") != 0) {
        return FAIL(error, DROVE_BAD_OPTION, "only lr and momentum can be steered, not '%s'", name);
    }

    /* Through the option's own parser, so that the range is stated in one place. */
    snprintf(text, sizeof text, "%.17g", value);
    return drove_parse_value(name, &drove_option_named(name)->value, text,
                             is_rate ? &trainer->pending.rate : &trainer->pending.momentum, error);
}

drove_status drove_trainer_steer(drove_trainer *trainer, const char *name, double value,
                                 drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && GIVEN(trainer, &entry) && GIVEN(name, &entry) &&
                      steer(trainer, name, value, &entry.error);

    return drove_leave(&entry, done, error);
}
